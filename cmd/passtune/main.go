// Passtune finds the LLVM recipe that makes one program smallest or fastest.
package main

import (
	"os"

	"github.com/passtune/passtune/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
