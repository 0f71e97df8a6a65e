package ir

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Shape is what the front end's IR shows of a loop.
type Shape struct {
	Depth int // 1 for one that no other in its function holds
	Size  int // in lines
	Trips int // 0 unless it counts from a constant to a constant, by a constant
}

var (
	backEdge = regexp.MustCompile(`label %([\w.$-]+)`)
	// The counter is set, tested at the top, and stepped at the bottom.
	counterTest = regexp.MustCompile(`^.*\n +(%\S+) = load i\d+, ptr (%[\w.]+),.*\n +%\S+ = icmp (\w+) i\d+ (%[\w.]+), (-?\d+),.*\n +br i1 `)
	counterStep = regexp.MustCompile(`= (add|sub) (?:n[su]w )*i\d+ %[\w.]+, (-?\d+),.*\n +store i\d+ %[\w.]+, ptr (%[\w.]+),.*\n.*$`)
	counterSet  = regexp.MustCompile(`store i\d+ (-?\d+), ptr (%[\w.]+),.*\n +br label .*\n\n$`)
)

// ShapeOf returns that of one of the module's loops, whose blocks are in the order of the source.
func (m Module) ShapeOf(l Loop) (s Shape) {
	for _, outer := range m.Loops {
		if outer.Holds(l.Function, l.Start) {
			s.Depth++
		}
	}
	f := m.Functions[slices.IndexFunc(m.Functions, func(f Function) bool { return f.Name == l.Function })]
	text := string(m.text[f.start:f.end])
	end := strings.LastIndex(text, "!llvm.loop "+l.node+"\n")
	if end < 0 {
		return s
	}
	start := strings.LastIndex(text[:end], "\n"+group(backEdge, text[strings.LastIndex(text[:end], "\n"):end])+":") + 1
	if start == 0 {
		return s
	}
	body := text[start:end]
	s.Size = strings.Count(body, "\n ")
	const near = 500 // bytes: a few lines
	test, step := counterTest.FindStringSubmatch(body), counterStep.FindStringSubmatch(body[max(0, len(body)-near):])
	set := counterSet.FindStringSubmatch(text[max(0, start-near):start])
	if test == nil || step == nil || set == nil || test[1] != test[4] || test[2] != step[3] || test[2] != set[2] ||
		len(regexp.MustCompile(`store .*, ptr `+regexp.QuoteMeta(test[2])+",").FindAllString(body, 2)) > 1 {
		return s
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		return n
	}
	span, by := number(test[5])-number(set[1]), number(step[2])
	if step[1] == "sub" {
		by = -by
	}
	s.Trips = trips(span, by, strings.TrimLeft(test[3], "su"))
	return s
}

func trips(span, step int, comparison string) int {
	if strings.HasPrefix(comparison, "g") || comparison == "ne" && step < 0 {
		span, step = -span, -step
	}
	switch {
	case step <= 0 || span < 0 || comparison == "eq" || comparison == "ne" && span%step != 0:
		return 0
	case comparison == "le" || comparison == "ge":
		return span/step + 1
	}
	return (span + step - 1) / step
}
