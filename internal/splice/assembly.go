package splice

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"

	"github.com/passtune/passtune/internal/memo"
)

// The comments with which verbose assembly brackets a function, its constants and
// its jump tables.
const (
	beginMark = "# -- Begin function "
	endMark   = "# -- End function"
)

// encodedOtherwise matches arithmetic on the accumulator and a symbol. The code
// generator gives it a short form that the assembler does not.
var encodedOtherwise = regexp.MustCompile(`^\t(add|adc|sub|sbb|cmp|and|or|xor|test)[lq]\t\$[^-\d].*, %[er]ax$`)

// Join takes the verbose assembly of a module in which the functions with an entry
// in kept were compiled empty, and returns it with their code put back. fresh has
// the code of each other function that has a key and can stand in any such file.
func Join(assembly []byte, keys []memo.Key, kept [][]byte) (whole []byte, fresh [][]byte, err error) {
	fresh = make([][]byte, len(keys))
	var section, piece []byte // the directive in force, and the lines since the last function
	var name []byte           // of the function that is being read
	n := 0
	for line := range bytes.Lines(assembly) {
		if _, function, begins := bytes.Cut(line, []byte(beginMark)); begins && !bytes.HasPrefix(line, []byte("\t.asci")) {
			whole, name, piece = append(whole, piece...), function, nil
			if !isSection(line) { // it goes on in the section before it, which may not be there next time
				piece = append(piece, section...)
			}
		}
		code := withoutComment(line)
		if bytes.HasSuffix(code, []byte("ax")) && encodedOtherwise.Match(code) {
			return nil, nil, fmt.Errorf("the assembler would lengthen %q", code)
		}
		if isSection(code) {
			section = fmt.Appendf(nil, "%s\n", code)
		}
		if len(code) > 0 {
			piece = append(append(piece, code...), '\n')
		}
		if name == nil || !bytes.Contains(line, []byte(endMark)) {
			continue
		}
		switch {
		case n == len(keys):
			return nil, nil, fmt.Errorf("the assembly has more than the module's %d functions", n)
		case len(kept[n]) > 0:
			piece = kept[n]
		case keys[n] != memo.Key{}:
			// A section with a number is numbered by the file.
			if piece = withOwnLabels(piece, name); !bytes.Contains(piece, []byte(",unique,")) {
				fresh[n] = piece
			}
		}
		whole, name, piece = append(whole, piece...), nil, nil
		n++
		if n == len(keys) {
			piece = append(piece, section...)
		}
	}
	if n != len(keys) {
		return nil, nil, fmt.Errorf("the assembly has %d of the module's %d functions", n, len(keys))
	}
	return append(whole, piece...), fresh, nil
}

func isSection(line []byte) bool {
	return bytes.HasPrefix(line, []byte("\t.section\t")) || bytes.HasPrefix(line, []byte("\t.text"))
}

// withoutComment also drops the line's end. A line with a string is left whole.
func withoutComment(line []byte) []byte {
	if at := bytes.IndexByte(line, '#'); at >= 0 && bytes.IndexByte(line[:at], '"') < 0 {
		line = line[:at]
	}
	return bytes.TrimRight(line, " \t\n")
}

// withOwnLabels renames the labels that a function's code defines, which LLVM
// numbers through the file, after the function alone.
func withOwnLabels(code, function []byte) []byte {
	labels := map[string]int{}
	own := ".L" + string(bytes.TrimSpace(function)) // others call it by these names
	for line := range bytes.Lines(code) {
		label, defines := bytes.CutSuffix(line, []byte(":\n"))
		if defines && bytes.HasPrefix(label, []byte(".L")) && string(label) != own && string(label) != own+"$local" {
			labels[string(label)] = len(labels)
		}
	}
	prefix := ".L" + memo.Sum(function).String()[:16] + "_"
	out := make([]byte, 0, len(code)*5/4)
	for {
		at := bytes.Index(code, []byte(".L"))
		if at < 0 {
			return append(out, code...)
		}
		end := at + 2
		for end < len(code) && inName(code[end]) && code[end] != '-' {
			end++
		}
		if number, ok := labels[string(code[at:end])]; ok {
			out = strconv.AppendInt(append(append(out, code[:at]...), prefix...), int64(number), 10)
		} else {
			out = append(out, code[:end]...)
		}
		code = code[end:]
	}
}
