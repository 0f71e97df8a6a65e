// Package splice lets the code generator skip the functions that it has seen
// before. It hashes each function of a printed module with all that its code
// depends on, cuts assembly into functions, and puts kept ones back. The result is
// assembled as a whole, so jumps and padding come out as in a plain build. It
// never runs LLVM.
package splice

import (
	"bytes"
	"regexp"
	"strconv"

	"github.com/passtune/passtune/internal/memo"
)

// leastFunctions is the size of module from which splicing repays its overhead.
const leastFunctions = 4

// tiedToModule marks what ties functions to each other or to counters of the
// module: unnamed globals and types, assembly, label addresses, debug data, and
// bodies that are never emitted.
var tiedToModule = []string{
	"\n@0 = ", " @0(", "\n%0 = type", "\nmodule asm ", "blockaddress(", "\n!llvm.dbg.cu",
	"\ndefine available_externally ",
}

// tiedToFile marks functions whose assembly refers to more of the file than they
// bring along: exception tables, inline assembly.
var tiedToFile = []string{" personality ", " asm "}

// Keys returns a key for each function that a module defines, in order, or nil if
// the module must be compiled whole. The zero key marks a function that must be
// compiled each time. The text must show use-list orders.
func Keys(text []byte) []memo.Key {
	// Other targets merge globals and outline across functions. Code that is not
	// position-independent is full of what Join refuses.
	if !bytes.Contains(text, []byte("\ntarget triple = \"x86_64-")) || !bytes.Contains(text, []byte(`!"PIC Level"`)) ||
		containsAny(text, tiedToModule) {
		return nil
	}
	m := index(text)
	if len(m.bodies) < leastFunctions {
		return nil
	}
	context := m.hash(m.context).String()
	keys := make([]memo.Key, len(m.bodies))
	for i, body := range m.bodies {
		if !containsAny(body, tiedToFile) {
			keys[i] = m.hash(body).With(context)
		}
	}
	return keys
}

// AssemblerOptions returns what the assembler needs in order to pad code as the
// code generator does, which takes the length of its no-ops from the functions'
// tune-cpu attribute.
func AssemblerOptions(text []byte) []string {
	if bytes.Contains(text, []byte(`"tune-cpu"="generic"`)) {
		return []string{"-mattr=+fast-15bytenop"}
	}
	return nil
}

func containsAny(text []byte, marks []string) bool {
	for _, mark := range marks {
		if bytes.Contains(text, []byte(mark)) {
			return true
		}
	}
	return false
}

// module is a printed module, taken apart.
type module struct {
	bodies      [][]byte
	definitions map[string][]byte // of @globals, %types, #attributes and !metadata; for a function, its first line
	context     []byte            // what holds for all functions

	// The work of one call of hash.
	hashed  []byte
	numbers map[string]int
	queue   [][]byte
}

func index(text []byte) *module {
	m := &module{definitions: map[string][]byte{}}
	for len(text) > 0 {
		line, _, _ := bytes.Cut(text, []byte("\n"))
		taken := len(line)
		rest := bytes.TrimPrefix(line, []byte("attributes "))
		switch {
		case len(line) == 0:
		case bytes.HasPrefix(line, []byte("target ")) || bytes.HasPrefix(line, []byte("!llvm.module.flags ")):
			m.context = append(m.context, line...)
		case bytes.HasPrefix(line, []byte("define ")):
			taken = bytes.Index(text, []byte("\n}\n")) + 1
			m.bodies = append(m.bodies, text[:taken])
			fallthrough
		case bytes.HasPrefix(line, []byte("declare ")):
			name := line[bytes.IndexByte(line, '@'):]
			m.definitions[string(name[:nameLength(name)])] = line
		case sigils[rest[0]]:
			n := nameLength(rest)
			m.definitions[string(rest[:n])] = rest[n:]
		}
		text = text[min(taken+1, len(text)):]
	}
	return m
}

var localValue = regexp.MustCompile(` %\d+, \{`)

var sigils = [256]bool{'@': true, '%': true, '#': true, '!': true}

// nameLength returns the length of the name, sigil included, that text starts with.
func nameLength(text []byte) int {
	if len(text) > 1 && text[1] == '"' {
		return 3 + bytes.IndexByte(text[2:], '"')
	}
	n := 1
	for n < len(text) && inName(text[n]) {
		n++
	}
	return n
}

func inName(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || isDigit(c) || c == '_' || c == '.' || c == '$' || c == '-'
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// hash hashes a text with the definition of all that it names, and all that those
// name. Attributes and metadata are numbered anew, in order of appearance, since
// the module's numbers shift when other functions change.
func (m *module) hash(text []byte) memo.Key {
	m.hashed, m.numbers, m.queue = m.hashed[:0], map[string]int{}, [][]byte{text}
	for ; len(m.queue) > 0; m.queue = m.queue[1:] {
		for line := range bytes.Lines(m.queue[0]) {
			// The order of the uses of a constant depends on other functions, and has no bearing on this one.
			use, ordersUses := bytes.CutPrefix(line, []byte("  uselistorder "))
			if line[0] != '\n' && line[0] != ';' && (!ordersUses || localValue.Match(use)) {
				m.hashLine(line)
			}
		}
		m.hashed = append(m.hashed, 0)
	}
	return memo.Sum(m.hashed)
}

func (m *module) hashLine(line []byte) {
	done := 0
	for at := 0; at < len(line); at++ {
		if line[at] == '"' {
			at += 1 + bytes.IndexByte(line[at+1:], '"')
			continue
		}
		if !sigils[line[at]] || line[at] == '%' && at+1 < len(line) && isDigit(line[at+1]) {
			continue
		}
		name := line[at : at+nameLength(line[at:])]
		if definition, ok := m.definitions[string(name)]; ok {
			number, seen := m.numbers[string(name)]
			if !seen {
				number, m.queue = len(m.numbers), append(m.queue, definition)
				m.numbers[string(name)] = number
			}
			if name[0] == '#' || name[0] == '!' {
				m.hashed = strconv.AppendInt(append(m.hashed, line[done:at+1]...), int64(number), 10)
				done = at + len(name)
			}
		}
		at += len(name) - 1
	}
	m.hashed = append(m.hashed, line[done:]...)
}
