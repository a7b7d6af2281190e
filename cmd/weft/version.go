package main

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
)

var versionCommand = &command{
	name: "version", summary: "print weft's version",
	help: "Version prints the version of weft, and of the Go that built it.",
	define: func(*flag.FlagSet) func([]string) error {
		return func(args []string) error {
			if len(args) > 0 {
				return usageError("it takes no arguments")
			}
			version := "(devel)"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				version = info.Main.Version
			}
			fmt.Printf("weft version %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return nil
		}
	},
}
