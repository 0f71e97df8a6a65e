// Package passthrough hands a command of passtune cc to the compiler if the recipe has nothing
// for it. It does so while the program initialises, since the packages that come later in that
// order take longer than all else here. Whatever it is unsure of is left to package launch.
package passthrough

import (
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/passtune/passtune/internal/cmdline"
	"github.com/passtune/passtune/internal/recipe"
)

// Variable has passtune cc pass every command through, if it is set.
const Variable = "PASSTUNE_PLAIN"

func init() {
	if args := os.Args; len(args) > 4 && args[1] == "cc" && args[2] == "--recipe" {
		text, _ := os.ReadFile(args[3])
		if r, ok := recipe.ReadNames(text); os.Getenv(Variable) != "" || ok && len(Treated(r, args[4:]).Sources) == 0 {
			_ = Become(args[4:])
		}
	}
}

// Treated returns a compiler's command with only the sources that r treats.
func Treated(r recipe.Recipe, command []string) cmdline.Line {
	dir, _ := os.Getwd()
	command = cmdline.WithoutLaunchers(command)
	l := cmdline.Parse(command[0], command[1:], dir)
	l.Sources = slices.DeleteFunc(l.Sources, func(s cmdline.Source) bool {
		_, treated := r.SourceFor(cmdline.Abs(dir, s.Path), l.Settings(), l.Level)
		return !treated || l.Other || l.Untunable(s) != "" || os.Getenv(Variable) != ""
	})
	return l
}

// Become replaces this process by a command. It returns only if that cannot start.
func Become(command []string) error {
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return &os.PathError{Op: "run", Path: path, Err: syscall.Exec(path, command, os.Environ())}
}
