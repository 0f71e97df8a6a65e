// Package learn makes knowledge and policies from a corpus of programs and from finished studies.
package learn

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/toolchain"
)

// ResultFile holds what --json prints.
const ResultFile = "learn.json"

// Config says what to learn from, and where to put it.
type Config struct {
	Programs  []study.Program
	Studies   []string // output folders
	Objective metric.Objective
	LLVM      string
	Jobs      int
	Searches  int // programs that are measured at once: Jobs, or more in a cluster
	Seed      uint64
	Out       string
	Show      func(state string)
}

// course is one command's learning.
type course struct {
	Config
	tc      *toolchain.Toolchain
	folder  *output.Folder
	journal *journal
	home    string

	noting sync.Mutex
	notes  []string
}

func begin(ctx context.Context, config Config) (c *course, err error) {
	c = &course{Config: config, notes: []string{}}
	if c.tc, err = toolchain.Find(ctx, config.LLVM); err != nil {
		return nil, err
	}
	if c.home, err = os.Getwd(); err != nil {
		return nil, err
	}
	if c.folder, err = output.Open(config.Out, journalFile, func(string) bool { return false }); err != nil {
		return nil, err
	}
	if c.journal, err = openJournal(c.folder); err != nil {
		c.folder.Close()
	}
	return c, err
}

func (c *course) close() error {
	defer c.folder.Close()
	return errors.Join(c.journal.close(), os.Chdir(c.home))
}

// leaveOut notes that a program is of no use, which some in any corpus are. An interruption is returned.
func (c *course) leaveOut(ctx context.Context, name string, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	c.noting.Lock()
	defer c.noting.Unlock()
	c.notes = append(c.notes, fmt.Sprintf("%s is left out: %.400s", name, strings.Join(strings.Fields(cause.Error()), " ")))
	return nil
}

func (c *course) nothingLeft(why string) error {
	return errors.New(strings.Join(append([]string{why}, c.notes[:min(len(c.notes), 5)]...), "\n"))
}

// member is a program that is open, with one core at a time.
type member struct {
	name string
	*eval.Evaluator
}

// open returns the programs that work, after adjust has had their settings. The caller must Close each.
func (c *course) open(ctx context.Context, adjust func(*eval.Config)) (members []member, err error) {
	for i, p := range c.Programs {
		c.Show(fmt.Sprintf("opening program %d of %d (%s)", i+1, len(c.Programs), p.Name))
		config := p.Config.Eval
		config.Jobs, config.Exclude = 1, c.folder.Path
		adjust(&config)
		if err := os.Chdir(p.Dir); err != nil {
			return members, err
		}
		if e, err := eval.Open(ctx, c.tc, config); err == nil {
			members = append(members, member{p.Name, e})
		} else if err := c.leaveOut(ctx, p.Name, err); err != nil {
			return members, err
		}
	}
	return members, nil
}

func closeAll(members []member) {
	for _, m := range members {
		m.Close()
	}
}

func resultFile(result any) (output.File, error) {
	text, err := output.JSON(result)
	return output.File{Name: ResultFile, Data: text}, err
}
