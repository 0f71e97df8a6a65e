package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/cmdline"
)

// Step is a link, or the making of a static library.
type Step struct {
	Command
	Name    string // of its output; for a shared library, the one that programs ask for
	Archive string // the static library's path in the tree
	Shared  bool
	Words   []Word // its arguments without the output, or its members
}

// Word is an argument. Its numbers count from 1, and are 0 unless it names that product.
type Word struct {
	Text         string
	Object, Step int
}

// linkReports are the linker's options that write a file in the tree.
var linkReports = []string{"-Map", "--Map", "--dependency-file", "--out-implib", "--why-extract", "--print-archive-stats", "--thinlto-cache-dir"}

// link adds the step that makes p, after those that it needs, and returns its number.
func (v *resolver) link(p product) int {
	if at, known := v.steps[physical(p.path)]; known {
		return at
	}
	v.steps[physical(p.path)] = 0 // a link may name its own output
	c := v.all[p.command]
	l, step := c.Line(), Step{Command: c, Name: filepath.Base(p.path), Shared: isShared(c.Args)}
	static, soname := slices.Contains(l.Args, "-static"), sonameAt(l.Args)
	for i := 0; i < len(l.Args); i++ {
		arg := l.Args[i]
		switch source, needless := slices.IndexFunc(l.Sources, func(s cmdline.Source) bool { return s.At == i }), c.needless(l, i); {
		case source >= 0:
			step.Words = append(step.Words, v.object(arg, p.command, source, false))
		case needless > 0:
			i += needless - 1
		case strings.HasPrefix(arg, "-l"):
			if next := valueAt(l.Args, i+1); arg == "-l" && next < len(l.Args) {
				arg, i = arg+l.Args[next], next
			}
			step.Words = append(step.Words, v.input(arg, findLibrary(arg[2:], l.Args, c.Dir, static)))
		case strings.HasPrefix(arg, "-") || i == soname:
			static = (static || arg == "-Bstatic") && arg != "-Bdynamic"
			step.Words = append(step.Words, Word{Text: arg})
		default:
			step.Words = append(step.Words, v.input(arg, cmdline.Abs(c.Dir, arg)))
		}
	}
	if soname >= 0 {
		step.Name = filepath.Base(l.Args[soname][strings.Index(l.Args[soname], "=")+1:])
	} else if step.Shared {
		if slices.Contains(v.Libraries(), step.Name) { // all of them go into one folder
			step.Name = fmt.Sprint(len(v.Steps), "-", step.Name)
		}
		for _, word := range step.forLinker("-soname", step.Name) {
			step.Words = append(step.Words, Word{Text: word})
		}
	}
	v.Steps = append(v.Steps, step)
	v.steps[physical(p.path)] = len(v.Steps)
	return len(v.Steps)
}

// needless returns how many arguments, from a place on, name an output or concern only a compile.
func (c Command) needless(l cmdline.Line, at int) int {
	option := valueAt(l.Args, at)
	name, _, joined := strings.Cut(l.Args[min(option, len(l.Args)-1)], "=")
	forDriver := !c.isLinker() && (at == 0 || l.Args[at-1] != "-Xlinker")
	switch arg := l.Args[at]; {
	case slices.Contains(linkReports, name) && joined:
		return option + 1 - at
	case slices.Contains(linkReports, name):
		return valueAt(l.Args, option+1) + 1 - at
	case arg == "-o" || forDriver && slices.Contains([]string{"-x", "-MF", "-MT", "-MQ", "-MJ"}, arg):
		return 2
	case arg == "-o"+l.Output || forDriver && (slices.Contains(l.Depends, arg) || strings.HasPrefix(arg, "-x")):
		return 1
	}
	return 0
}

// sonameAt returns the place of the argument that ends in the name by which programs ask for a
// shared library, or -1.
func sonameAt(args []string) int {
	for i, arg := range args {
		if option, _, joined := strings.Cut(arg, "="); option == "-soname" || option == "--soname" || option == "-h" {
			if joined {
				return i
			}
			return min(valueAt(args, i+1), len(args)-1)
		}
	}
	return -1
}

// valueAt returns the place of an option's value, which a driver has after -Xlinker.
func valueAt(args []string, at int) int {
	if at < len(args) && args[at] == "-Xlinker" {
		return at + 1
	}
	return at
}

// findLibrary returns the file that -lNAME stands for among the -L folders, or "".
func findLibrary(name string, args []string, dir string, static bool) string {
	files := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if file, exact := strings.CutPrefix(name, ":"); exact {
		files = []string{file}
	} else if static {
		files = files[1:]
	}
	for i, arg := range args {
		for j := 0; j < len(files) && strings.HasPrefix(arg, "-L"); j++ {
			path := filepath.Join(cmdline.Abs(dir, cmp.Or(arg[2:], args[min(valueAt(args, i+1), len(args)-1)])), files[j])
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
	}
	return ""
}

func (s Step) forLinker(words ...string) (args []string) {
	if s.isLinker() {
		return words
	}
	for _, word := range words {
		args = append(args, "-Xlinker", word)
	}
	return args
}
