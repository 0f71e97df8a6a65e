package ir

import (
	"bytes"
	"fmt"
	"slices"
)

// MarkEntries returns the module with each function setting a byte of the
// external array when it is entered: the i-th function sets byte first+i.
func (m Module) MarkEntries(array string, first int) []byte {
	var out bytes.Buffer
	done := 0
	for i, f := range m.Functions {
		if f.Has("naked") {
			continue
		}
		out.Write(m.text[done:f.body])
		fmt.Fprintf(&out, "  store volatile i8 1, ptr getelementptr (i8, ptr @%s, i64 %d)\n", array, first+i)
		done = f.body
	}
	out.Write(m.text[done:])
	fmt.Fprintf(&out, "\n@%s = external global [0 x i8]\n", array)
	return out.Bytes()
}

// Bracket returns the sed commands that make the named functions call enter first
// and leave last. The calls cost the inliner nothing, so it decides as without them.
func (m Module) Bracket(names []string, enter, leave string) (script []string) {
	call := func(line int, hook string) {
		script = append(script, fmt.Sprintf(`%ds/^/call void @%s() "call-inline-cost"="0"/`, line, hook))
	}
	for _, f := range m.Functions {
		if slices.Contains(names, f.Name) && !f.Has("naked") {
			for _, line := range f.exits {
				call(line, leave)
			}
			call(f.entry, enter) // last, since it may share a line with an exit
		}
	}
	if len(script) == 0 {
		return nil
	}
	const declare = " declare void @%s() nounwind nocallback willreturn"
	return append(script, "$s/$/"+fmt.Sprintf(declare+declare, enter, leave)+"/")
}
