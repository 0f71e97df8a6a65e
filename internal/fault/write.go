package fault

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/ir"
)

// writer prints an instrumented function.
//
// The counter stays in a register between calls. Once in the slow copies, control
// stays there until a barrier or a loop's header, which it enters as if from outside.
// So the fast copy of a loop has no call and no second way in, and its code is much
// as it would be without faults.
type writer struct {
	*function
	out     *strings.Builder
	made    int
	blocks  map[string]int
	first   []*piece // of each block
	back    map[[2]int]bool
	headers map[int]bool
	types   map[string]string // of the results
	slots   map[string]string // of the results that are read outside their piece
	entries map[string]string // of the phis: where their operands are left
	given   map[string]string // the results of given steps
	known   map[string]string // results as the present copy has them
}

const (
	counter = "%pt.left"
	rarely  = `!prof !{!"branch_weights", i32 1, i32 1048575}`
)

func (f *function) write(out *strings.Builder) {
	w := &writer{
		function: f, out: out, blocks: map[string]int{}, back: f.BackEdges(), headers: map[int]bool{},
		types: map[string]string{}, slots: map[string]string{}, entries: map[string]string{}, given: map[string]string{},
	}
	for _, p := range f.pieces {
		if p.block == len(w.first) {
			w.blocks[f.Blocks[p.block].Label], w.first = p.block, append(w.first, p)
		}
	}
	for edge := range w.back {
		w.headers[edge[1]] = true
	}
	out.WriteString(f.Header + "\npt.entry:\n")
	for _, in := range f.frame {
		w.given[in.Result] = w.value(in.Text)
	}
	w.allocate()
	w.reload()
	w.line("br label %s", w.label(0))
	for _, p := range f.pieces {
		w.piece(p)
	}
	out.WriteString("}\n")
}

func (w *writer) line(format string, args ...any) {
	fmt.Fprintf(w.out, "  "+format+"\n", args...)
}

func (w *writer) open(label string) { w.out.WriteString(label[1:] + ":\n") }

// value prints an instruction, and returns a new name for its result.
func (w *writer) value(text string) string {
	w.made++
	name := fmt.Sprintf("%%pt.v%d", w.made)
	w.out.WriteString("  " + name + " = " + text + "\n")
	return name
}

func (w *writer) valuef(format string, args ...any) string {
	return w.value(fmt.Sprintf(format, args...))
}

// label returns a block's name. It cannot keep a number, since those must be in order.
func (w *writer) label(block int) string {
	label := w.Blocks[block].Label
	if label[1] >= '0' && label[1] <= '9' {
		return "%pt." + label[1:]
	}
	return label
}

func (p *piece) label(part string) string { return fmt.Sprintf("%%pt.%s%d", part, p.id) }

// allocate makes room for the counter and for what passes between pieces.
func (w *writer) allocate() {
	w.line("%s = alloca i64", counter)
	home := map[string]*piece{}
	for _, p := range w.pieces {
		for _, s := range p.steps {
			if s.Result != "" {
				home[s.Result], w.types[s.Result] = p, s.Type
			}
			if s.Incoming != nil {
				w.entries[s.Result] = w.value("alloca " + s.Type)
			}
		}
	}
	read := func(by *piece, names ...string) {
		for _, name := range names {
			if p := home[name]; p != nil && p != by && w.slots[name] == "" {
				w.slots[name] = w.value("alloca " + w.types[name])
			}
		}
	}
	for _, p := range w.pieces {
		for _, s := range p.steps {
			if !s.given {
				read(p, s.Uses...)
			}
		}
		if p.end == nil {
			continue
		}
		by := p
		if barrier(p.end.Instruction) {
			by = nil
		}
		read(by, p.end.Uses...)
		for _, to := range w.successors(p) {
			for _, phi := range w.phis(to) {
				read(by, phi.Incoming[w.Blocks[p.block].Label])
			}
		}
	}
}

// successors returns the blocks that p's end leads to.
func (w *writer) successors(p *piece) []int {
	block := w.Blocks[p.block]
	last := block.Instructions[len(block.Instructions)-1]
	switch {
	case last.Opcode != "invoke" && p.end.index == len(block.Instructions)-1:
		return block.Successors
	case p.end.index < 0:
		normal, _ := invokeLabels(last)
		return []int{w.blocks[normal]}
	case p.end.Opcode == "invoke":
		_, unwind := invokeLabels(last)
		return []int{w.blocks[unwind]}
	}
	return nil
}

func (w *writer) phis(block int) []ir.Instruction {
	all := w.Blocks[block].Instructions
	return all[:slices.IndexFunc(all, func(in ir.Instruction) bool { return in.Incoming == nil })]
}

// The thread's counter is volatile, since callees may be marked as touching no memory.
func (w *writer) reload() {
	left := w.value("load volatile i64, ptr " + w.value("load volatile ptr, ptr @passtune_stream"))
	w.line("store i64 %s, ptr %s", left, counter)
}

func (w *writer) publish() {
	w.line("store volatile i64 %s, ptr %s", w.value("load i64, ptr "+counter), w.value("load volatile ptr, ptr @passtune_stream"))
}

func (w *writer) countDown(p *piece) string {
	left := w.valuef("sub i64 %s, %d", w.value("load i64, ptr "+counter), p.count)
	w.line("store i64 %s, ptr %s", left, counter)
	return left
}

func (w *writer) piece(p *piece) {
	if p == w.first[p.block] {
		w.open(w.label(p.block))
		if pad := w.Blocks[p.block].Instructions[len(w.phis(p.block))]; pad.Opcode == "landingpad" {
			w.given[pad.Result] = w.value(pad.Text)
			w.reload()
		}
		w.line("br label %s", p.label("check"))
	}
	w.open(p.label("check"))
	if p.count > 0 {
		w.line("br i1 %s, label %s, label %s, %s", w.valuef("icmp slt i64 %s, 0", w.countDown(p)), p.label("expired"), p.label("fast"), rarely)
	} else {
		w.line("br label %s", p.label("fast"))
	}
	if w.open(p.label("fast")); p.count > 0 && len(w.all.weighed) > 0 {
		sum := w.valuef("getelementptr i64, ptr %s, i64 %d", w.value("load ptr, ptr @passtune_census"), len(w.all.weighed)-1)
		w.line("store i64 %s, ptr %s", w.valuef("add i64 %s, %d", w.value("load i64, ptr "+sum), p.count), sum)
	}
	w.copy(p, "", false)

	masks := ""
	if w.open(p.label("slow")); p.count > 0 {
		w.countDown(p)
		w.line("br label %s", p.label("expired"))
		w.open(p.label("expired"))
		w.publish()
		masks = w.valuef("call ptr @passtune_expire(i64 %d, i64 %d)", p.firstSite, p.count)
		w.reload()
	}
	if w.effect == "" {
		w.line("br label %s", p.label("fast"))
	} else {
		w.copy(p, masks, true)
	}
	if p.end != nil && barrier(p.end.Instruction) {
		w.barrier(p)
	}
}

// copy prints a piece's steps and its way out.
func (w *writer) copy(p *piece, masks string, slow bool) {
	w.known = map[string]string{}
	for _, s := range p.steps {
		var result string
		switch {
		case s.given:
			result = w.given[s.Result]
		case s.Incoming != nil:
			result = w.valuef("load %s, ptr %s", s.Type, w.entries[s.Result])
		case s.Result == "":
			w.line("%s", w.rename(s.Text, w.label))
			continue
		default:
			result = w.value(w.rename(s.Text, w.label))
		}
		if slow && s.site > 0 {
			result = w.strike(result, s.Type, masks, (s.site-1)*maskBytes)
		}
		if w.known[s.Result] = result; w.slots[s.Result] != "" {
			w.line("store %s %s, ptr %s", s.Type, result, w.slots[s.Result])
		}
	}
	switch {
	case p.end == nil:
		w.line("br label %s", w.pieces[p.id+1].label("check"))
	case barrier(p.end.Instruction):
		w.line("br label %s", p.label("barrier"))
	default:
		w.leave(p, slow)
	}
}

func (w *writer) leave(p *piece, slow bool) {
	if w.feedPhis(p); p.end.Opcode == "ret" || p.end.Opcode == "resume" {
		w.publish()
	}
	w.line("%s", w.rename(p.end.Text, func(to int) string {
		switch back := w.back[[2]int{p.block, to}]; {
		case p.end.Opcode == "indirectbr":
		case back && !slow:
			return w.first[to].label("check")
		case slow && !w.headers[to]:
			return w.first[to].label("slow")
		}
		return w.label(to)
	}))
}

func (w *writer) feedPhis(p *piece) {
	for _, to := range w.successors(p) {
		for _, phi := range w.phis(to) {
			w.line("store %s %s, ptr %s", phi.Type, w.rename(phi.Incoming[w.Blocks[p.block].Label], w.label), w.entries[phi.Result])
		}
	}
}

func (w *writer) barrier(p *piece) {
	w.open(p.label("barrier"))
	w.known = map[string]string{}
	w.feedPhis(p)
	text := w.rename(p.end.Text, func(to int) string {
		if p.end.Opcode == "invoke" && to != w.successors(p)[0] {
			return p.label("return")
		}
		return w.label(to)
	})
	if w.publish(); p.end.Result == "" {
		w.line("%s", text)
	} else {
		w.given[p.end.Result] = w.value(text)
	}
	switch {
	case p.returns != nil:
		w.known[p.end.Result] = w.given[p.end.Result]
		w.line("%s", w.rename(p.returns.Text, w.label))
	case p.end.Opcode != "callbr":
		if p.end.Opcode == "invoke" {
			w.open(p.label("return"))
		}
		w.reload()
		w.line("br label %s", w.pieces[p.id+1].label("check"))
	}
}

// rename returns text with the present copy's names, and loads the values that it lacks.
func (w *writer) rename(text string, label func(block int) string) string {
	return ir.Rename(w.all.relabel(text), func(name string) string {
		if block, ok := w.blocks[name]; ok {
			return label(block)
		}
		if w.known[name] == "" && w.slots[name] != "" {
			w.known[name] = w.valuef("load %s, ptr %s", w.types[name], w.slots[name])
		}
		if own := w.known[name]; own != "" {
			return own
		}
		return name
	})
}

// strike returns a value with the effect on the bits that are set at an offset from masks.
func (w *writer) strike(value, of, masks string, offset int) string {
	for _, part := range w.code.Parts(of) {
		v, in, out := value, "bitcast", "bitcast"
		if part.Pointer {
			in, out = "ptrtoint", "inttoptr"
		}
		if part.Path != "" {
			v = w.valuef("extractvalue %s %s%s", of, value, part.Path)
		}
		v = w.valuef("%s %s %s to %s", in, part.Type, v, part.Integer)
		mask := w.valuef("load %s, ptr %s, align 1", part.Integer, w.valuef("getelementptr i8, ptr %s, i64 %d", masks, offset))
		operator := "xor"
		switch w.effect {
		case StuckHigh:
			operator = "or"
		case StuckLow:
			mask = w.valuef("and %s %s, %s", part.Integer, v, mask)
		}
		v = w.valuef("%s %s %s to %s", out, part.Integer, w.valuef("%s %s %s, %s", operator, part.Integer, v, mask), part.Type)
		if part.Path != "" {
			v = w.valuef("insertvalue %s %s, %s %s%s", of, value, part.Type, v, part.Path)
		}
		value, offset = v, offset+bytesOf(part)
	}
	return value
}
