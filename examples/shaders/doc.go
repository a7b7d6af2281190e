// Package shaders holds no code, only shaders for weft render.
package shaders
