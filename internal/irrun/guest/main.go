// Guest runs machine code for package irrun, from inside an emulator.
package main

import (
	"log"
	"os"

	"github.com/weftsimd/weft/internal/irrun"
)

func main() {
	if err := irrun.Serve(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
