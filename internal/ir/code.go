package ir

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Instruction is one instruction. Markers that generate no code (lifetimes,
// assumptions, debug records) are not among them.
type Instruction struct {
	Result   string // "" if it has none
	Type     string // of the result
	Opcode   string
	Text     string            // from the opcode on, without metadata
	Callee   string            // of a call or an invoke by name
	Uses     []string          // the function's values that it reads; none for a phi
	Incoming map[string]string // of a phi: the operand for each block's label
	Operands []Operand
	Typed    bool // it has type-based alias data
	location string
}

// Block is a basic block.
type Block struct {
	Label        string // as operands have it
	Instructions []Instruction
	Successors   []int // each once
}

// Body is a function with its instructions.
type Body struct {
	Function
	Header     string // the line that opens it, without metadata
	Params     []string
	Blocks     []Block
	Before     string // the module's text since the function before
	Text       string // its own
	scope      string
	restricted []string
}

// Code is a printed module, read down to its instructions.
type Code struct {
	Bodies []*Body
	After  string // the text after the last function
	types  types
	md     metadata
}

func isMarker(callee string) bool {
	name, intrinsic := strings.CutPrefix(callee, "llvm.")
	return intrinsic && (strings.HasPrefix(name, "lifetime.") || strings.HasPrefix(name, "dbg.") || name == "assume" || name == "experimental.noalias.scope.decl")
}

// called splits a word such as @f(i32 1) into the name, without quotes, and the brackets.
func called(word string) (name, brackets string) {
	end := strings.IndexByte(word, '(')
	if strings.HasPrefix(word[1:], `"`) {
		end = 3 + strings.IndexByte(word[2:], '"')
	}
	if end < 0 || end >= len(word) || word[end] != '(' {
		return "", ""
	}
	return strings.Trim(word[1:end], `"`), word[end:]
}

var headerAttachments = regexp.MustCompile(`( ![a-zA-Z][\w.]* !\d+)+ \{$`)

// Read reads a module as LLVM's printer writes it.
func Read(text []byte) *Code {
	c := Outline(text)
	for _, b := range c.Bodies {
		c.Fill(b)
	}
	return c
}

// Outline is Read without the inside of the bodies.
func Outline(text []byte) *Code {
	m, source := Parse(text), string(text)
	c := &Code{types: types{}, md: metadata{}}
	for line := range strings.Lines(source) {
		if name, value, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " = "); ok && line[0] == '!' {
			c.md[name] = value
		} else if ok && line[0] == '%' {
			c.types[name] = strings.TrimPrefix(value, "type ")
		}
	}
	done := 0
	for _, f := range m.Functions {
		b := &Body{Function: f, Before: source[done:f.start], Text: source[f.start:f.end]}
		c.Bodies, done = append(c.Bodies, b), f.end
	}
	c.After = source[done:]
	return c
}

// Fill reads a body of an Outline.
func (c *Code) Fill(b *Body) {
	lines := strings.Split(strings.TrimSuffix(b.Text, "\n}\n"), "\n")
	if b.Header = lines[0]; strings.Contains(b.Header, " !") {
		b.Header, b.scope = headerAttachments.ReplaceAllString(lines[0], " {"), group(debugNode, lines[0])
	}
	numbered := 0
	for _, word := range fields(strings.TrimSuffix(b.Header, "{"))[0] {
		if _, brackets := called(word); word[0] == '@' && brackets != "" && b.Params == nil {
			for _, param := range inside(brackets) {
				if len(param) > 1 {
					b.Params = append(b.Params, param[len(param)-1])
				}
				if slices.Contains(param, "noalias") {
					b.restricted = append(b.restricted, param[len(param)-1])
				}
			}
		}
	}
	for _, param := range b.Params {
		if _, err := strconv.Atoi(param[1:]); err == nil {
			numbered++
		}
	}
	if strings.HasPrefix(lines[1], " ") {
		b.Blocks = []Block{{Label: "%" + strconv.Itoa(numbered)}}
	}
	room := make([]Instruction, 0, len(lines))
	for i := 1; i < len(lines); i++ {
		line := lines[i]
		switch text := strings.TrimSpace(line); {
		case text == "" || text[0] == '#' || text[0] == ';' || strings.HasPrefix(text, "uselistorder"):
		case line[0] != ' ':
			label, _ := firstName("%" + line)
			b.Blocks, room = append(b.Blocks, Block{Label: label}), room[len(room):]
		default:
			for ; i+1 < len(lines) && continues(lines[i+1]); i++ {
				text += " " + strings.TrimSpace(lines[i+1])
			}
			if in := c.readInstruction(text); !isMarker(in.Callee) {
				room = append(room, in)
				b.Blocks[len(b.Blocks)-1].Instructions = slices.Clip(room)
			}
		}
	}
	b.connect()
}

// continues reports whether a line is part of a switch, an invoke or a landingpad above it.
func continues(line string) bool {
	return strings.HasPrefix(line, "  ]") || strings.HasPrefix(line, "   ") && !strings.HasPrefix(line, "    #")
}

func (c *Code) readInstruction(text string) (in Instruction) {
	if at := strings.LastIndex(text, ", !dbg "); at >= 0 {
		in.location = nodeNumber.FindString(text[at:])
	}
	if in.Text = text; strings.Contains(text, ", !") {
		in.Text, in.Typed = withoutAttachments(text), strings.Contains(text, ", !tbaa !")
	}
	if text[0] == '%' {
		in.Result, _ = firstName(text)
		in.Text = in.Text[len(in.Result)+len(" = "):]
	}
	operands := fields(in.Text)
	if in.Opcode = operands[0][0]; strings.HasSuffix(in.Opcode, "tail") {
		in.Opcode = "call"
	}
	if in.Operands = operandsOf(in.Opcode, operands); in.Result != "" {
		in.Type = c.types.result(in.Opcode, operands)
	}
	switch in.Opcode {
	case "call", "invoke":
		if i := slices.IndexFunc(operands[0], func(word string) bool { return word[0] == '@' }); i >= 0 {
			in.Callee, _ = called(operands[0][i])
		}
	case "phi":
		in.Incoming = map[string]string{}
		for _, words := range operands {
			pair := inside(words[len(words)-1])
			in.Incoming[pair[1][0]] = strings.Join(pair[0], " ")
		}
	}
	return in
}

// withoutAttachments cuts the metadata off an instruction.
func withoutAttachments(text string) string {
	for {
		at := strings.LastIndex(text, ", !")
		if at < 0 {
			return text
		}
		kind, node, _ := strings.Cut(text[at+len(", !"):], " !")
		if node == "" || strings.ContainsAny(kind, " (") || strings.Trim(node, "0123456789") != "" {
			return text
		}
		text = text[:at]
	}
}

// connect finds each instruction's uses and each block's successors.
func (b *Body) connect() {
	blocks, values := map[string]int{}, b.values()
	for i, block := range b.Blocks {
		blocks[block.Label] = i
	}
	for i := range b.Blocks {
		block := &b.Blocks[i]
		for j := range block.Instructions {
			in := &block.Instructions[j]
			if in.Incoming != nil {
				continue
			}
			for name, rest := firstName(in.Text); name != ""; name, rest = firstName(rest) {
				if _, value := values[name]; value {
					in.Uses = append(in.Uses, name)
				} else if to, ok := blocks[name]; ok && j == len(block.Instructions)-1 && strings.Contains(in.Text, "label "+name) {
					block.Successors = append(block.Successors, to)
				}
			}
		}
		slices.Sort(block.Successors)
		block.Successors = slices.Compact(block.Successors)
	}
}

// values returns the block that defines each value; -1 for a parameter.
func (b *Body) values() map[string]int {
	values := make(map[string]int, b.Size)
	for _, param := range b.Params {
		values[param] = -1
	}
	for i, block := range b.Blocks {
		for _, in := range block.Instructions {
			if in.Result != "" {
				values[in.Result] = i
			}
		}
	}
	return values
}

// BackEdges returns the edges, as pairs of blocks, that close a loop.
func (b *Body) BackEdges() map[[2]int]bool {
	back, seen, open := map[[2]int]bool{}, make([]bool, len(b.Blocks)), make([]bool, len(b.Blocks))
	var visit func(from int)
	visit = func(from int) {
		seen[from], open[from] = true, true
		for _, to := range b.Blocks[from].Successors {
			if open[to] {
				back[[2]int{from, to}] = true
			} else if !seen[to] {
				visit(to)
			}
		}
		open[from] = false
	}
	visit(0)
	return back
}

// LoopDepths returns the back edges, and how many loops hold each block.
func (b *Body) LoopDepths() (back map[[2]int]bool, depths []int) {
	back, depths = b.BackEdges(), make([]int, len(b.Blocks))
	predecessors, latches := make([][]int, len(b.Blocks)), map[int][]int{}
	for i, block := range b.Blocks {
		for _, to := range block.Successors {
			predecessors[to] = append(predecessors[to], i)
		}
	}
	for edge := range back {
		latches[edge[1]] = append(latches[edge[1]], edge[0])
	}
	inLoop := make([]int, len(b.Blocks)) // the last header that has counted it, from 1
	for header, todo := range latches {
		inLoop[header] = header + 1
		for depths[header]++; len(todo) > 0; todo = todo[1:] {
			if block := todo[0]; inLoop[block] != header+1 {
				inLoop[block], depths[block], todo = header+1, depths[block]+1, append(todo, predecessors[block]...)
			}
		}
	}
	return back, depths
}
