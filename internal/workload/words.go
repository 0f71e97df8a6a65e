package workload

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// namedPaths returns whatever in a shell command could be a path: its words with
// variables and patterns expanded, the values of words like --in=FILE, and the
// words of quoted commands. For a file that the command redirects into, it returns
// only a name in the same folder, since the file's old content is no input.
func namedPaths(command, dir string) []string {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil // sh will say what is wrong
	}
	// A run has a current folder of its own, so paths built on that are relative.
	here := dir + "/."
	config := expander(here)
	var paths []string
	runsProgram := false
	syntax.Walk(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			runsProgram = strings.Contains(source(command, node), Placeholder)
		case *syntax.Redirect:
			if node.Op != syntax.RdrOut {
				return true
			}
			if target, err := expand.Literal(config, node.Word); err == nil {
				paths = append(paths, target+"\x00")
			}
			return false
		case *syntax.Word:
			fields, _ := expand.Fields(config, node) // fails on $(...), whose words are visited next
			for _, field := range fields {
				if runsProgram || strings.Trim(field, ".") != "" { // to tr or jq, a dot is no folder
					paths = append(paths, field)
				}
				if _, value, ok := strings.Cut(field, "="); ok {
					paths = append(paths, value)
				}
				if strings.Contains(field, Placeholder) && strings.Contains(field, " ") && len(field) < len(command) {
					paths = append(paths, namedPaths(field, dir)...)
				}
			}
		}
		return true
	})
	for i, path := range paths {
		if below, ok := strings.CutPrefix(path, here+"/"); ok {
			paths[i] = below
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// EndsWithProgram reports whether the workload starts the program once, as its last
// act, and has its status.
func (w *Workload) EndsWithProgram() bool {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(w.Command), "")
	if err != nil || len(parsed.Stmts) == 0 || strings.Count(w.Command, Placeholder) > 1 {
		return false
	}
	for last := parsed.Stmts[len(parsed.Stmts)-1]; !last.Background && !last.Negated; {
		switch node := last.Cmd.(type) {
		case *syntax.BinaryCmd:
			if last = node.Y; node.Op == syntax.AndStmt {
				continue
			}
		case *syntax.CallExpr:
			words := slices.DeleteFunc(slices.Clone(node.Args), func(word *syntax.Word) bool { return word.Lit() == "exec" })
			return len(words) > 0 && strings.Trim(source(w.Command, words[0]), `"'`) == Placeholder
		}
		break
	}
	return false
}

func source(command string, node syntax.Node) string {
	return command[node.Pos().Offset():min(node.End().Offset(), uint(len(command)))]
}

// expander expands words as sh would in the folder here, and runs no command.
func expander(here string) *expand.Config {
	unknown := errors.New("only a run can tell")
	return &expand.Config{
		Env:       expand.ListEnviron(append(os.Environ(), "PWD="+here)...),
		ReadDir2:  os.ReadDir,
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", unknown },
		CmdSubst: func(to io.Writer, inner *syntax.CmdSubst) error {
			if len(inner.Stmts) == 1 {
				if call, ok := inner.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 && call.Args[0].Lit() == "pwd" {
					_, err := io.WriteString(to, here)
					return err
				}
			}
			return unknown
		},
	}
}
