// Package opt holds the passes that improve or lower IR and know neither a front end nor a target's instructions.
package opt
