package recipe

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/passtune/passtune/internal/ir"
)

// LoopName names the loops that start on one line of a function's source.
type LoopName struct {
	Function string // the symbol
	Line     int
	Column   int // 0: any
}

func (n LoopName) String() string {
	if n.Column > 0 {
		return fmt.Sprintf("%s:%d:%d", n.Function, n.Line, n.Column)
	}
	return fmt.Sprintf("%s:%d", n.Function, n.Line)
}

// Matches reports whether n names a loop.
func (n LoopName) Matches(l ir.Loop) bool {
	return n.Function == l.Function && n.Line == l.Start.Line && (n.Column == 0 || n.Column == l.Start.Column)
}

// MarshalText returns the name as FUNCTION:LINE or FUNCTION:LINE:COLUMN.
func (n LoopName) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

var loopNameForm = regexp.MustCompile(`^(.+?):(\d{1,9})(?::(\d{1,9}))?$`)

// UnmarshalText reads what MarshalText writes.
func (n *LoopName) UnmarshalText(text []byte) error {
	m := loopNameForm.FindStringSubmatch(strings.TrimSpace(string(text)))
	if m == nil {
		return fmt.Errorf("%q names no loop: write FUNCTION:LINE, such as 'multiply:12'", text)
	}
	n.Function = m[1]
	n.Line, _ = strconv.Atoi(m[2])
	n.Column, _ = strconv.Atoi(m[3])
	return nil
}

// Hint is a setting of one loop.
type Hint int

// The hints.
const (
	Unroll Hint = iota
	Width
	Interleave
	Jam
	Distribute
	Align
	hintCount
)

// Hints holds a value for each Hint. 0 leaves the choice to LLVM.
type Hints [hintCount]int

// hintRows says how each hint is written in LLVM's loop metadata and in a source
// file. LLVM checks that a hinted transformation is legal, as it does its own.
var hintRows = [hintCount]struct {
	key        string
	most       int
	powerOfTwo bool
	metadata   func(value int) []string
	pragma     func(value int) string // "": clang has none
}{
	Unroll: {
		key: "unroll", most: 1024,
		metadata: func(n int) []string {
			if n == 1 {
				return []string{`!"llvm.loop.unroll.disable"`}
			}
			return count("unroll.count")(n)
		},
		pragma: func(n int) string {
			if n == 1 {
				return "unroll(disable)"
			}
			return fmt.Sprintf("unroll_count(%d)", n)
		},
	},
	Width: {
		key: "width", most: 64, powerOfTwo: true,
		metadata: func(n int) []string {
			if n == 1 {
				return count("vectorize.width")(n)
			}
			return append(count("vectorize.width")(n), `!"llvm.loop.vectorize.enable", i1 true`)
		},
		pragma: func(n int) string { return fmt.Sprintf("vectorize_width(%d)", n) },
	},
	Interleave: {
		key: "interleave", most: 16, powerOfTwo: true, metadata: count("interleave.count"),
		pragma: func(n int) string { return fmt.Sprintf("interleave_count(%d)", n) },
	},
	// clang has a pragma for this one, but jams after vectorising, which is unsafe.
	Jam: {key: "jam", most: 64, metadata: count("unroll_and_jam.count")},
	Distribute: {
		key: "distribute", most: 1,
		metadata: func(int) []string { return []string{`!"llvm.loop.distribute.enable", i1 true`} },
		pragma:   func(int) string { return "distribute(enable)" },
	},
	Align: {key: "align", most: 4096, powerOfTwo: true, metadata: count("align")},
}

func count(name string) func(int) []string {
	return func(n int) []string { return []string{fmt.Sprintf(`!"llvm.loop.%s", i32 %d`, name, n)} }
}

func (h Hint) String() string { return hintRows[h].key }

// Metadata returns the operands of each node that the hints add to a loop's own.
func (h Hints) Metadata() (nodes []string) {
	for hint, value := range h {
		if value > 0 {
			nodes = append(nodes, hintRows[hint].metadata(value)...)
		}
	}
	return nodes
}

// Pragma returns the line that asks clang for those of the hints that a pragma
// can express, or "" if there are none.
func (h Hints) Pragma() string {
	var clauses strings.Builder
	for hint, value := range h {
		if pragma := hintRows[hint].pragma; value > 0 && pragma != nil {
			clauses.WriteString(" " + pragma(value))
		}
	}
	if clauses.String() == "" {
		return ""
	}
	return "#pragma clang loop" + clauses.String()
}

// Loop is the treatment of a loop, wherever it is inlined.
type Loop struct {
	Name  LoopName
	Hints Hints
}

func (l Loop) check() error {
	for hint, value := range l.Hints {
		row := hintRows[hint]
		if value < 0 || value > row.most {
			return fmt.Errorf("loop %s: %s must be from 1 to %d", l.Name, row.key, row.most)
		} else if row.powerOfTwo && value&(value-1) != 0 {
			return fmt.Errorf("loop %s: %s must be a power of two", l.Name, row.key)
		}
	}
	return nil
}

// LoopNames returns the loops that u gives hints to or restructures.
func (u Unit) LoopNames() (names []LoopName) {
	for _, l := range u.Loops {
		names = append(names, l.Name)
	}
	for _, s := range u.Stages {
		names = append(names, s.Nests...)
	}
	return names
}

// HintsOf returns the hints that u gives a loop.
func (u Unit) HintsOf(name LoopName) Hints {
	if i := slices.IndexFunc(u.Loops, func(l Loop) bool { return l.Name == name }); i >= 0 {
		return u.Loops[i].Hints
	}
	return Hints{}
}

// WithHints returns u with a loop's hints replaced. Loops are sorted, so that
// equal settings are equal text.
func (u Unit) WithHints(name LoopName, hints Hints) Unit {
	u.Loops = slices.DeleteFunc(slices.Clone(u.Loops), func(l Loop) bool { return l.Name == name })
	if hints != (Hints{}) {
		u.Loops = append(u.Loops, Loop{name, hints})
	}
	slices.SortFunc(u.Loops, func(a, b Loop) int { return a.Name.Compare(b.Name) })
	return u
}

// Compare orders names by function and place.
func (n LoopName) Compare(m LoopName) int {
	return cmp.Or(strings.Compare(n.Function, m.Function), n.Line-m.Line, n.Column-m.Column)
}
