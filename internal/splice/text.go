package splice

import (
	"bytes"

	"github.com/passtune/passtune/internal/memo"
)

// TextKey hashes a printed module without its comments. Those name its file, and list
// each block's predecessors in the order of its uses.
func TextKey(text []byte) memo.Key {
	code := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if line[0] != ' ' {
			line, _, _ = bytes.Cut(line, []byte("; preds = "))
		}
		if len(line) > 0 && line[0] != ';' {
			code = append(code, line...)
		}
	}
	return memo.Sum(code)
}
