// Package ir reads and instruments LLVM IR in the text form that LLVM's own
// printer writes. It never runs LLVM.
package ir

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Function is a function with a body.
type Function struct {
	Name       string   // "" when it has only a number
	Attributes []string // those without a quoted name
	Static     bool     // its name means nothing outside the module
	Borrowed   bool     // available_externally: the body is only there to be inlined
	body       int      // offset of its first instruction
}

// Has reports whether the function has an attribute.
func (f Function) Has(attribute string) bool { return slices.Contains(f.Attributes, attribute) }

// Module is a printed module.
type Module struct {
	Triple    string
	Functions []Function
	text      []byte
}

var (
	definedName = regexp.MustCompile(`@("[^"]*"|[-\w$.]+)\(`)
	escape      = regexp.MustCompile(`\\([0-9A-Fa-f]{2}|\\)`)
)

// Parse finds the functions in a printed module.
func Parse(text []byte) Module {
	m := Module{text: text}
	var attributes []string
	offset, entry := 0, false
	for line := range bytes.Lines(text) {
		offset += len(line)
		if entry && line[0] != ' ' { // the entry block's label
			m.Functions[len(m.Functions)-1].body = offset
		}
		entry = false
		if triple, ok := bytes.CutPrefix(line, []byte("target triple = ")); ok {
			m.Triple = strings.Trim(string(triple), "\"\n")
		} else if list, ok := bytes.CutPrefix(line, []byte("; Function Attrs: ")); ok {
			attributes = strings.Fields(string(list))
			continue
		} else if bytes.HasPrefix(line, []byte("define ")) {
			m.Functions = append(m.Functions, Function{
				Name:       unquote(string(definedName.FindSubmatch(line)[1])),
				Attributes: attributes,
				Static:     bytes.HasPrefix(line, []byte("define internal ")) || bytes.HasPrefix(line, []byte("define private ")),
				Borrowed:   bytes.HasPrefix(line, []byte("define available_externally ")),
				body:       offset,
			})
			entry = true
		}
		attributes = nil
	}
	return m
}

func unquote(name string) string {
	if name[0] >= '0' && name[0] <= '9' {
		return ""
	}
	return escape.ReplaceAllStringFunc(strings.Trim(name, `"`), func(s string) string {
		code, err := strconv.ParseUint(s[1:], 16, 8)
		if err != nil {
			return `\`
		}
		return string([]byte{byte(code)})
	})
}

// FromO0 reports whether clang made the module at -O0, where it marks every
// function noinline whatever the source says. Other levels leave type-based
// alias data or lifetime markers in all but trivial code.
func (m Module) FromO0() bool {
	return slices.ContainsFunc(m.Functions, func(f Function) bool { return f.Has("noinline") }) &&
		!slices.ContainsFunc(m.Functions, func(f Function) bool { return !f.Has("noinline") && !f.Has("alwaysinline") }) &&
		!bytes.Contains(m.text, []byte(", !tbaa !")) && !bytes.Contains(m.text, []byte("@llvm.lifetime."))
}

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
