package workload

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/passtune/passtune/internal/metric"
)

// difference is the first place at which two outputs disagree.
type difference struct {
	place     string
	want, got string
	common    string // how both lines begin
}

// show sets the two sides above each other.
func (d *difference) show(wantLabel, gotLabel string) string {
	width := max(len(wantLabel), len(gotLabel)) + 1
	side := func(label, text string) string { return fmt.Sprintf("  %s, %-*s %s", d.place, width, label+":", text) }
	return side(wantLabel, d.want) + "\n" + side(gotLabel, d.got)
}

// ignorePattern returns a pattern for lines like the two that differ.
func (d *difference) ignorePattern() string {
	start := d.common
	if i := strings.IndexFunc(start, func(r rune) bool { return unicode.IsDigit(r) || !unicode.IsPrint(r) }); i >= 0 {
		start = start[:i]
	}
	if start = strings.TrimRight(start, " "); strings.TrimSpace(start) == "" || len(start) > 60 {
		return "REGEXP"
	}
	return "^" + regexp.QuoteMeta(start)
}

// compare applies the user's rules to two outputs.
func (s *Set) compare(want, got []byte) *difference {
	if bytes.Equal(want, got) {
		return nil
	}
	next, stop := iter.Pull2(s.judged(want))
	defer stop()
	const end = "(the end of the output)"
	for number, line := range s.judged(got) {
		_, expected, ok := next()
		if !ok {
			return &difference{place: fmt.Sprint("line ", number), want: end, got: excerpt(line, 0)}
		}
		if line != expected && !s.withinTolerance(expected, line) {
			at := 0
			for at < min(len(line), len(expected)) && line[at] == expected[at] {
				at++
			}
			return &difference{fmt.Sprint("line ", number), excerpt(expected, at), excerpt(line, at), line[:at]}
		}
	}
	if number, expected, ok := next(); ok {
		return &difference{place: fmt.Sprint("line ", number), want: excerpt(expected, 0), got: end}
	}
	return nil
}

// judged yields the lines that count, with their numbers and their line ends.
func (s *Set) judged(output []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(string(output)) {
			number++
			bare := strings.TrimRight(line, "\r\n")
			skip := slices.ContainsFunc(s.ignore, func(r *regexp.Regexp) bool { return r.MatchString(bare) }) ||
				slices.ContainsFunc(s.spec.Figures, func(f metric.Figure) bool { return f.Pattern.MatchString(bare) })
			if !skip && !yield(number, line) {
				return
			}
		}
	}
}

// word matches a number together with the letters and digits that touch it.
var word = regexp.MustCompile(`\w*?` + metric.Number.String() + `\w*`)

// withinTolerance reports whether two lines differ only in numbers that are close
// enough, and in the padding around them.
func (s *Set) withinTolerance(want, got string) bool {
	if s.spec.Tolerance == 0 && s.spec.AbsTolerance == 0 {
		return false
	}
	sameText := func(a, b string) bool { return strings.Trim(a, " ") == strings.Trim(b, " ") }
	return slices.EqualFunc(word.Split(want, -1), word.Split(got, -1), sameText) &&
		slices.EqualFunc(word.FindAllString(want, -1), word.FindAllString(got, -1), s.closeEnough)
}

// closeEnough compares two numbers that may have a unit after them. Digits inside
// a name or a hexadecimal checksum are text.
func (s *Set) closeEnough(want, got string) bool {
	if want == got {
		return true
	}
	a, b := metric.Number.FindString(want), metric.Number.FindString(got)
	unit, leads := strings.CutPrefix(want, a)
	if !leads || got != b+unit || strings.ContainsFunc(unit, unicode.IsDigit) {
		return false
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Abs(x-y) <= max(s.spec.AbsTolerance, s.spec.Tolerance*math.Abs(x))
}

// excerpt returns the part of a line around offset at, safe to print.
func excerpt(line string, at int) string {
	const before, width = 40, 100
	line = strings.TrimSuffix(line, "\n")
	lead, trail := "", ""
	if at > before {
		line, lead = line[at-before:], "…"
	}
	if len(line) > width {
		line, trail = line[:width], "…"
	}
	if quoted := strconv.Quote(line); strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		line = quoted
	}
	return lead + line + trail
}
