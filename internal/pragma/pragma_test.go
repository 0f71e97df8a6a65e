package pragma

import (
	"testing"

	"github.com/passtune/passtune/internal/ir"
)

func TestInsert(t *testing.T) {
	for _, c := range []struct {
		name, source string
		at           ir.Place
		want         string
	}{
		{"indented", "{\n\tfor (;;)\n", ir.Place{Line: 2, Column: 2}, "{\n\t#p\n\tfor (;;)\n"},
		{"CRLF", "{\r\n  while (x)\r\n", ir.Place{Line: 2, Column: 3}, "{\r\n  #p\r\n  while (x)\r\n"},
		{"no last line end", "{\ndo", ir.Place{Line: 2, Column: 1}, "{\n#p\ndo"},
		{"second on its line", "for (;;) for (;;)\n", ir.Place{Line: 1, Column: 10}, ""},
		{"from a macro", "format(x);\n", ir.Place{Line: 1, Column: 1}, ""},
		{"in a macro", "#define X \\\r\nfor (;;)\r\n", ir.Place{Line: 2, Column: 1}, ""},
	} {
		got, inserted := Insert([]byte(c.source), map[ir.Place]string{c.at: "#p"})
		if c.want == "" && (inserted != 0 || string(got) != c.source) || c.want != "" && (inserted != 1 || string(got) != c.want) {
			t.Errorf("%s: %d inserted, giving %q", c.name, inserted, got)
		}
	}
}
