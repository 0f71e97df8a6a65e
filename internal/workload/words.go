package workload

import (
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// namedPaths returns whatever in a shell command could be a path: its words with
// patterns expanded, the values of words like --in=FILE, and the words of quoted
// commands. For a file that the command redirects into, it returns only a name in
// the same folder, since the file's old content is no input.
func namedPaths(command, dir string) []string {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil // sh will say what is wrong
	}
	config := &expand.Config{Env: expand.ListEnviron(append(os.Environ(), "PWD="+dir)...), ReadDir2: os.ReadDir}
	var paths []string
	syntax.Walk(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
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
				paths = append(paths, field)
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
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}
