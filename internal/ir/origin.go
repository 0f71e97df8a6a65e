package ir

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Origin is where in the source an instruction comes from. Without line tables
// it has only the function.
type Origin struct {
	Function string `json:"function"` // a symbol: the innermost, where one is inlined in another
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"-"`
}

var (
	lineField   = regexp.MustCompile(`[( ]line: (\d+)`)
	columnField = regexp.MustCompile(`[( ]column: (\d+)`)
	scopeField  = regexp.MustCompile(`[( ]scope: (!\d+)`)
	nameField   = regexp.MustCompile(`\(name: ("[^"]*")`)
	symbolField = regexp.MustCompile(`[( ]linkageName: ("[^"]*")`)
)

// origin reads a location or a function's own node.
func (md metadata) origin(node string) (o Origin) {
	o.Line, _ = strconv.Atoi(group(lineField, md[node]))
	o.Column, _ = strconv.Atoi(group(columnField, md[node]))
	for ; node != ""; node = group(scopeField, md[node]) {
		text := md[node]
		if file := md.file(node); o.File == "" && file != "" {
			o.File = path.Clean(file)
		}
		if strings.Contains(text, "!DISubprogram(") {
			o.Function = unquote(cmp.Or(group(symbolField, text), group(nameField, text), `""`))
			break
		}
	}
	return o
}

// Origins returns those of a body's instructions, by block. One that LLVM made up,
// or merged from several lines, counts as part of the next that has a line, or else
// of the one before.
func (c *Code) Origins(b *Body) [][]Origin {
	last := c.md.origin(b.scope)
	if last.Function == "" {
		last.Function, _, _ = strings.Cut(b.Name, ".") // LLVM's copies of a function have suffixes
	}
	all := make([][]Origin, len(b.Blocks))
	for i, block := range b.Blocks {
		for j, in := range block.Instructions {
			o := c.md.origin(in.location)
			if o.Line > 0 {
				last = o
			}
			for (o.Line > 0 || j == len(block.Instructions)-1) && len(all[i]) <= j {
				all[i] = append(all[i], last)
			}
		}
	}
	return all
}
