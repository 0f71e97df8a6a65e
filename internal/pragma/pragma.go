// Package pragma writes a recipe's loop hints into source text, as clang's own
// pragmas. It reads and writes no file.
package pragma

import (
	"bytes"
	"maps"
	"regexp"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/passtune/passtune/internal/ir"
)

var loopStart = regexp.MustCompile(`^([ \t]*)(for|while|do)\b`)

// Insert returns source with a pragma above each loop, by where the loop starts,
// and how many it inserted. A loop that does not begin its line, or that is part of
// a macro, gets none.
func Insert(source []byte, pragmas map[ir.Place]string) (edited []byte, inserted int) {
	number := 0
	var previous []byte
	for line := range bytes.Lines(source) {
		number++
		if m := loopStart.FindSubmatch(line); m != nil && !bytes.HasSuffix(bytes.TrimRight(previous, "\r\n"), []byte(`\`)) {
			if pragma, ok := pragmas[ir.Place{Line: number, Column: len(m[1]) + 1}]; ok {
				end := "\n"
				if bytes.HasSuffix(previous, []byte("\r\n")) {
					end = "\r\n"
				}
				edited, inserted = append(append(edited, m[1]...), pragma+end...), inserted+1
			}
		}
		edited, previous = append(edited, line...), line
	}
	return edited, inserted
}

// File is a source before and after.
type File struct{ Old, New []byte }

// Patch returns the changes to files, by path, as patch -p1 and git apply take them.
func Patch(files map[string]File) (patch []byte) {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		// Without the tab, patch would end the name at a space.
		text := diff.Diff("a/"+path+"\t", files[path].Old, "b/"+path+"\t", files[path].New)
		_, text, _ = bytes.Cut(text, []byte("\n")) // the line that names the tool
		patch = append(patch, text...)
	}
	return patch
}
