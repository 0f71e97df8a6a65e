// Package report tells what an output folder holds: as one page, as Markdown, and as tables of every evaluation. It
// reads only that folder, and builds and runs nothing.
package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/passtune/passtune/internal/campaign"
	"github.com/passtune/passtune/internal/chart"
	"github.com/passtune/passtune/internal/compare"
	"github.com/passtune/passtune/internal/enumerate"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/study"
)

// Report has a part for each command that has left a result in the folder.
type Report struct {
	Parts []*Part
	err   error // of a chart
}

// Part is about one command's result.
type Part struct {
	Title, Verdict string
	Tone           string // gain, doubt or ""
	Apply          string // the command that applies the recipe
	Warnings       []string
	Sections       []*Section

	report *Report
}

// Section is a heading and what follows it.
type Section struct {
	Heading string
	Blocks  []Block
	Brief   bool // a pull request has it too

	report *Report
}

// Block is one of these.
type Block struct {
	Text   string
	List   []string
	Code   string
	Table  *Table
	Chart  chart.SVG
	Beside *[2]Listing
	Name   string // of a chart's file; of anything else, what it is folded under, if it is
}

// Listing is code under a heading.
type Listing struct{ Heading, Code string }

// Table has a heading for each column. The first few hold text, and the others figures.
type Table struct {
	Texts int
	Head  []string
	Rows  [][]string
}

func (t *Table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

func (r *Report) part(title, verdict string) *Part {
	r.Parts = append(r.Parts, &Part{Title: title, Verdict: verdict, report: r})
	return r.Parts[len(r.Parts)-1]
}

func (p *Part) section(heading string, brief bool) *Section {
	p.Sections = append(p.Sections, &Section{Heading: heading, Brief: brief, report: p.report})
	return p.Sections[len(p.Sections)-1]
}

func (s *Section) add(b Block)                     { s.Blocks = append(s.Blocks, b) }
func (s *Section) text(format string, args ...any) { s.add(Block{Text: fmt.Sprintf(format, args...)}) }

// chart returns what adds one, as package chart returns it.
func (s *Section) chart(name string) func(chart.SVG, error) {
	return func(svg chart.SVG, err error) {
		s.report.err = errors.Join(s.report.err, err)
		s.add(Block{Chart: svg, Name: name})
	}
}

// Limits that keep a page small whatever the study. The folder's other files have it all.
const (
	mostRows  = 200
	mostBars  = 16
	mostLines = 1500
	mostText  = 100 << 10
)

// table adds one, folded under a name if it has that.
func (s *Section) table(t *Table, name string) {
	if n := len(t.Rows); n > mostRows {
		t.Rows = append(t.Rows[:mostRows:mostRows], append([]string{fmt.Sprintf("and %d more", n-mostRows)}, make([]string, len(t.Head)-1)...))
	}
	if len(t.Rows) > 0 {
		s.add(Block{Table: t, Name: name})
	}
}

func cut(text string, most int) string {
	if len(text) > most {
		return text[:most] + "…"
	}
	return text
}

// Read returns the report of a folder.
func Read(folder string) (*Report, error) {
	r := &Report{}
	if _, err := os.Stat(folder); err != nil {
		return nil, err
	}
	var undelivered error
	if _, err := os.Stat(filepath.Join(folder, study.RecordFile)); err == nil {
		if undelivered = r.tuning(folder); undelivered != nil && !errors.Is(undelivered, study.ErrNoResult) {
			return nil, undelivered
		}
	}
	err := errors.Join(
		with(filepath.Join(folder, campaign.ResultFile), r.campaign),
		with(filepath.Join(folder, enumerate.ResultFile), r.enumeration),
		with(filepath.Join(folder, study.CompareFolder, compare.ResultFile), r.comparison),
		with(filepath.Join(folder, study.CompareFolder, compare.TransferFile), r.transfer),
		r.err)
	switch {
	case err == nil && len(r.Parts) == 0 && undelivered != nil:
		err = undelivered
	case err == nil && len(r.Parts) == 0:
		err = fmt.Errorf("%s holds no result of tune, inject, enumerate or compare", folder)
	}
	return r, err
}

// with gives add the content of a JSON file, if there is one.
func with[T any](path string, add func(*T)) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var value T
	var head struct{ Format int }
	if err == nil {
		err = errors.Join(json.Unmarshal(text, &head), json.Unmarshal(text, &value))
	}
	if err != nil || head.Format != 1 {
		return fmt.Errorf("%s is damaged, or from a newer passtune", path)
	}
	add(&value)
	return nil
}

// Write writes the page of a folder into it, and returns its path.
func Write(folder string) (string, error) {
	path := filepath.Join(folder, study.ReportFile)
	if old, err := os.ReadFile(path); err == nil && !bytes.Contains(old, []byte(generator)) {
		return path, fmt.Errorf("%s is not passtune's, and would be replaced; move it away, and run passtune report", path)
	}
	r, err := Read(folder)
	if err != nil {
		return path, err
	}
	page, err := r.HTML()
	if err != nil {
		return path, err
	}
	return path, (&output.Folder{Path: folder}).Write(output.File{Name: study.ReportFile, Data: page})
}
