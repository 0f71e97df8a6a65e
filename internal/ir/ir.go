// Package ir reads and instruments LLVM IR in the text form that LLVM's own
// printer writes. It never runs LLVM.
package ir

import (
	"bytes"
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
	// Portable says that its body may stand in any caller: no other definition can replace it,
	// it has no section of its own, and all functions of the module are for the same CPU.
	Portable bool
	Size     int // in lines

	start, end int      // offsets of its text
	body       int      // offset of its first instruction
	entry      int      // line of the same
	exits      []int    // lines at which it returns or unwinds
	loops      []string // metadata nodes
	calls      []call
}

type call struct{ callee, location string }

// Calls returns the function that each call by name goes to.
func (f Function) Calls() []string {
	callees := make([]string, len(f.calls))
	for i, c := range f.calls {
		callees[i] = c.callee
	}
	return callees
}

// Has reports whether the function has an attribute.
func (f Function) Has(attribute string) bool { return slices.Contains(f.Attributes, attribute) }

// Module is a printed module.
type Module struct {
	Triple    string
	Functions []Function
	Loops     []Loop
	text      []byte
}

// Text returns what was parsed.
func (m Module) Text() []byte { return m.text }

var (
	definedName  = regexp.MustCompile(`@("[^"]*"|[-\w$.]+)\(`)
	cpuAttribute = regexp.MustCompile(`"target-(cpu|features)"="[^"]*"`)
	escape       = regexp.MustCompile(`\\([0-9A-Fa-f]{2}|\\)`)
)

// Parse finds the functions and loops in a printed module.
func Parse(text []byte) Module {
	m, md := Module{text: text}, metadata{}
	var f *Function // the one that is being read
	var previous string
	cpus := map[string]bool{}
	offset, number := 0, 0
	for line := range strings.Lines(string(text)) {
		offset, number = offset+len(line), number+1
		switch {
		case f != nil && line[0] == '}':
			f.end, f.Size = offset, number-f.entry
			m.Functions, f = append(m.Functions, *f), nil
		case f != nil && number == f.entry && line[0] != ' ': // the entry block's label
			f.body, f.entry = offset, number+1
		case f != nil:
			f.read(strings.TrimSpace(line), previous, number)
		case line[0] == '!':
			node, value, _ := strings.Cut(line, " = ")
			md[node] = value
		case strings.HasPrefix(line, "attributes #") && strings.Contains(line, `"target-`):
			cpus[strings.Join(cpuAttribute.FindAllString(line, -1), "")] = true
		case strings.HasPrefix(line, "target triple = "):
			m.Triple = strings.Split(line, `"`)[1]
		case strings.HasPrefix(line, "define "):
			f = &Function{
				Name:     unquote(group(definedName, line)),
				Static:   strings.HasPrefix(line, "define internal ") || strings.HasPrefix(line, "define private "),
				Borrowed: strings.HasPrefix(line, "define available_externally "),
				Portable: !strings.HasPrefix(line, "define weak ") && !strings.HasPrefix(line, "define linkonce ") && !strings.Contains(line, ` section "`),
				start:    offset - len(line), body: offset, entry: number + 1,
			}
			if list, ok := strings.CutPrefix(previous, "; Function Attrs: "); ok {
				f.Attributes = strings.Fields(list)
			}
		}
		previous = line
	}
	interposable := bytes.Contains(text, []byte(`!"SemanticInterposition", i32 1`))
	for i := range m.Functions {
		m.Functions[i].Portable = m.Functions[i].Portable && len(cpus) < 2 && !interposable
	}
	m.Loops = md.loops(m.Functions)
	return m
}

// read takes note of one instruction.
func (f *Function) read(line, previous string, number int) {
	switch {
	case strings.HasPrefix(line, "ret ") && strings.Contains(previous, "musttail call "): // nothing may come between them
		f.exits = append(f.exits, number-1)
	case strings.HasPrefix(line, "ret ") || strings.HasPrefix(line, "resume "):
		f.exits = append(f.exits, number)
	case strings.Contains(line, "!llvm.loop "):
		if node := group(loopNode, line); !slices.Contains(f.loops, node) {
			f.loops = append(f.loops, node)
		}
	case strings.HasPrefix(line, "to label ") && len(f.calls) > 0: // the second line of an invoke
		if last := &f.calls[len(f.calls)-1]; last.location == "" {
			last.location = group(debugNode, line)
		}
	case strings.Contains(line, "@") && !strings.Contains(line, " @llvm."):
		if callee := group(definedName, line); callee != "" {
			f.calls = append(f.calls, call{unquote(callee), group(debugNode, line)})
		}
	}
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

var (
	inlineAssembly = regexp.MustCompile(`(?m) asm (?:\w+ )*(".*)$`)
	frameRegister  = regexp.MustCompile(`(?i)\b([re]?bp|fp|r7|r11|x29|x8|s0|r28|r29)\b`)
)

// FreeFrame reports whether any function may be given a frame pointer: none has one, none is
// naked, and no inline assembly names a register that some target uses for it.
func (m Module) FreeFrame() bool {
	return !bytes.Contains(m.text, []byte(`"frame-pointer"=`)) && !slices.ContainsFunc(m.Functions, func(f Function) bool { return f.Has("naked") }) &&
		(!bytes.Contains(m.text, []byte(" asm ")) || !slices.ContainsFunc(inlineAssembly.FindAll(m.text, -1), frameRegister.Match))
}

// Bodies returns the text of the functions, without what depends on paths, on debug
// information or on the numbering of metadata.
func (m Module) Bodies() (text []byte) {
	for _, f := range m.Functions {
		text = append(text, f.Name...)
		for line := range bytes.Lines(m.text[f.body:f.end]) {
			if bytes.HasPrefix(line, []byte("  ")) && !bytes.HasPrefix(line, []byte("    #dbg_")) && !bytes.Contains(line, []byte("@llvm.dbg.")) {
				line, _, _ = bytes.Cut(line[:len(line)-1], []byte(", !"))
				line, _, _ = bytes.Cut(line, []byte(") #"))
				text = append(text, line...)
			}
		}
	}
	return text
}

// FromO0 reports whether clang made the module at -O0, where it marks every
// function noinline whatever the source says. Other levels leave type-based
// alias data or lifetime markers in all but trivial code.
func (m Module) FromO0() bool {
	return slices.ContainsFunc(m.Functions, func(f Function) bool { return f.Has("noinline") }) &&
		!slices.ContainsFunc(m.Functions, func(f Function) bool { return !f.Has("noinline") && !f.Has("alwaysinline") }) &&
		!bytes.Contains(m.text, []byte(", !tbaa !")) && !bytes.Contains(m.text, []byte("@llvm.lifetime."))
}
