package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Run is a command to run, or to print.
type Run struct {
	Dir    string
	Env    []string
	Args   []string
	Stdout string // the file that its output goes to, if any
}

// Relink says how a plan's steps are made again.
type Relink struct {
	Objects       []string // for each compile; "" for one that is intact in the tree
	Before, After []string // more objects for the program
	Flags         []string // more for each link
	ForLinker     []string // more for the program's linker
	Unstripped    bool
	Archiver      string
	Work          string // an empty folder
	Output        string // shared libraries go beside it
}

// Libraries returns the names of the shared libraries that the plan links.
func (p *Plan) Libraries() (names []string) {
	for _, s := range p.Steps {
		if s.Shared {
			names = append(names, s.Name)
		}
	}
	return names
}

// Runs returns the commands that link the program, and write nothing in the tree.
func (p *Plan) Runs(r Relink) (runs []Run) {
	outputs := make([]string, len(p.Steps)) // "" for a static library that serves as it is
	replaced := func(w Word) string {
		if w.Object > 0 {
			return r.Objects[w.Object-1]
		} else if w.Step > 0 {
			return outputs[w.Step-1]
		}
		return ""
	}
	for i, s := range p.Steps {
		folder := filepath.Join(r.Work, fmt.Sprint("step-", i))
		switch outputs[i] = filepath.Join(folder, s.Name); {
		case i == len(p.Steps)-1:
			outputs[i] = r.Output
		case s.Shared:
			outputs[i] = filepath.Join(filepath.Dir(r.Output), s.Name)
		case s.Archive != "" && !slices.ContainsFunc(s.Words, func(w Word) bool { return replaced(w) != "" }):
			outputs[i] = ""
			continue
		default:
			runs = append(runs, Run{Args: []string{"mkdir", "-p", folder}})
		}
		var words []string
		for _, w := range s.Words {
			word := cmp.Or(replaced(w), w.Text)
			if w.Object > 0 && replaced(w) == "" && s.Archive != "" {
				word = p.Compiles[w.Object-1].Object
			} else if s.Archive != "" && replaced(w) == "" && !filepath.IsAbs(word) {
				word = filepath.Join(folder, filepath.Base(word))
				runs = append(runs, Run{Args: []string{r.Archiver, "p", s.Archive, w.Text}, Stdout: word})
			}
			words = append(words, word)
		}
		if s.Archive != "" {
			runs = append(runs, Run{Args: slices.Concat([]string{r.Archiver, "qcs", outputs[i]}, words)})
		} else {
			runs = append(runs, Run{Dir: s.Dir, Env: s.Env, Args: append(p.linkArgs(i, words, r), "-o", outputs[i])})
		}
	}
	return runs
}

// Strips reports whether a linker's option removes symbols or debug information.
func Strips(option string) bool {
	return option == "-s" || option == "-S" || strings.HasPrefix(option, "--strip-")
}

func (p *Plan) linkArgs(step int, words []string, r Relink) []string {
	s, isProgram := p.Steps[step], step == len(p.Steps)-1
	for i, word := range words {
		strips := Strips(word)
		strict := word == "--no-undefined" || word == "-zdefs" || word == "defs"
		switch forLinker := s.isLinker() || i > 0 && words[i-1] == "-Xlinker"; {
		case r.Unstripped && strips && forLinker || len(r.After) > 0 && strict && word != "defs":
			words[i] = "--no-fatal-warnings" // any option that does nothing
		case r.Unstripped && strips:
			words[i] = "-pipe"
		case len(r.After) > 0 && strict: // a probe's symbols are in the program
			words[i] = "undefs"
		}
	}
	if isProgram {
		words = slices.Concat(r.Before, words, r.After, s.forLinker(r.ForLinker...))
	}
	// The libraries beside the program go before those in the tree, whatever LD_LIBRARY_PATH says.
	if len(p.Libraries()) > 0 && (isProgram || s.Shared) {
		words = slices.Concat(s.forLinker("-rpath", "$ORIGIN"), words, s.forLinker("--disable-new-dtags"))
	}
	if !s.isLinker() {
		words = slices.Concat(words, r.Flags, []string{"-Wno-unused-command-line-argument"})
	}
	return slices.Concat([]string{s.Tool}, words)
}
