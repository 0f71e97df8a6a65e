package ir

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Place is a position in a source file.
type Place struct{ Line, Column int }

// Compare orders places as they stand in a file.
func (p Place) Compare(q Place) int { return cmp.Or(p.Line-q.Line, p.Column-q.Column) }

// Loop is a loop statement of the source. Only IR with line tables has any.
type Loop struct {
	Function   string
	File       string
	Start, End Place
	Calls      []string // the functions that it calls by name
	Directed   bool     // the source has a pragma for it
	node       string   // its metadata, such as !12
}

// Holds reports whether a place in a function lies in the loop.
func (l Loop) Holds(function string, at Place) bool {
	return l.Function == function && l.Start.Compare(at) <= 0 && at.Compare(l.End) <= 0
}

// Annotate returns the sed command that adds nodes to the loop's metadata. Each is
// given by its operands.
func (l Loop) Annotate(nodes []string) string {
	return fmt.Sprintf("/^%s = /s/}$/, !{%s}}/", l.node, strings.Join(nodes, "}, !{"))
}

var (
	loopNode   = regexp.MustCompile(`!llvm\.loop (!\d+)`)
	debugNode  = regexp.MustCompile(`!dbg (!\d+)`)
	nodeNumber = regexp.MustCompile(`!\d+`)
	location   = regexp.MustCompile(`^!DILocation\(line: (\d+)(?:, column: (\d+))?, scope: (!\d+)`)
	fileField  = regexp.MustCompile(`[( ]file: (!\d+)`)
	fileName   = regexp.MustCompile(`filename: ("[^"]*")`)
)

// metadata holds the text of each numbered node.
type metadata map[string]string

func (md metadata) place(node string) (at Place, scope string) {
	m := location.FindStringSubmatch(md[node])
	if m == nil {
		return Place{}, ""
	}
	at.Line, _ = strconv.Atoi(m[1])
	at.Column, _ = strconv.Atoi(m[2])
	return at, m[3]
}

func (md metadata) file(scope string) string {
	return unquote(cmp.Or(group(fileName, md[group(fileField, md[scope])]), `""`))
}

func group(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// loop reads a loop's node, whose first two locations are its start and its end.
func (md metadata) loop(f Function, node string) (Loop, bool) {
	l := Loop{Function: f.Name, node: node}
	for _, operand := range nodeNumber.FindAllString(md[node], -1) {
		at, scope := md.place(operand)
		switch {
		case scope == "":
			l.Directed = l.Directed || operand != node && !strings.Contains(md[operand], `"llvm.loop.mustprogress"`)
		case l.Start.Line == 0:
			l.Start, l.End, l.File = at, at, md.file(scope)
		default:
			l.End = at
		}
	}
	for _, c := range f.calls {
		if at, _ := md.place(c.location); l.Holds(f.Name, at) && !slices.Contains(l.Calls, c.callee) {
			l.Calls = append(l.Calls, c.callee)
		}
	}
	return l, l.Start.Line > 0
}

func (md metadata) loops(functions []Function) (loops []Loop) {
	for _, f := range functions {
		for _, node := range f.loops {
			if l, ok := md.loop(f, node); ok {
				loops = append(loops, l)
			}
		}
	}
	return loops
}

// Callees returns the given functions and all that they call by name, directly
// or not.
func Callees(modules []Module, roots ...string) map[string]bool {
	calls := map[string][]string{}
	for _, m := range modules {
		for _, f := range m.Functions {
			calls[f.Name] = append(calls[f.Name], f.Calls()...)
		}
	}
	reached := map[string]bool{}
	for todo := slices.Clone(roots); len(todo) > 0; todo = todo[1:] {
		if name := todo[0]; !reached[name] {
			reached[name], todo = true, append(todo, calls[name]...)
		}
	}
	return reached
}
