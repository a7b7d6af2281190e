// Package repository has the tests that are about the module as a whole: its layers, its API, its
// documentation, and installing it.
package repository
