package compare

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/study"
)

// The files of a transfer table, in study.CompareFolder.
const (
	TransferFile  = "transfer.json"
	TransferTable = "transfer.csv"
)

// Donor is a finished study.
type Donor struct {
	Name, Folder string
	study.Finished
}

func (d Donor) isOf(other Donor) bool { return d.ID == other.ID && (d.ID != "" || d.Dir == other.Dir) }

// Setting is where recipes are tried: a donor's program, perhaps for another target or LLVM.
type Setting struct {
	Donor Donor
	study.Program
}

// Transfer is each study's recipe in each setting.
type Transfer struct {
	Format  int      `json:"format"`
	Recipes []string `json:"recipes"`
	Columns []Column `json:"columns"`
	Mixed   []Mixed  `json:"mixed"`
	Notes   []string `json:"notes"`
}

// Column is a setting, or one of its workloads. Ratios are to its best standard build.
type Column struct {
	Study     string       `json:"study"`
	Workload  string       `json:"workload,omitempty"`
	Target    string       `json:"target"`
	LLVM      string       `json:"llvm"`
	Objective string       `json:"objective"`
	Baseline  string       `json:"baseline"`
	Cells     []eval.Trial `json:"cells"` // by recipe
	donor     Donor
}

// Gain returns 1 where a recipe surely gains in the column, and -1 where it surely loses.
func (c Column) Gain(recipe int) int {
	if metric.Named(c.Objective).Maximise {
		return c.Cells[recipe].Sure()
	}
	return -c.Cells[recipe].Sure()
}

// Mixed is a recipe that wins on one workload of a program and loses on another. Columns count from 0.
type Mixed struct {
	Recipe string `json:"recipe"`
	Wins   int    `json:"wins"`
	Loses  int    `json:"loses"`
}

// eachRecipe is about how long a recipe is timed in a setting.
const eachRecipe = 1500 * time.Millisecond

// Cross tries the donors' recipes in the settings, and writes the table. It changes the current folder while it runs.
func Cross(ctx context.Context, donors []Donor, settings []Setting, out string, show Progress) (_ *Transfer, err error) {
	folder, err := study.OpenFolder(out)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	home, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.Chdir(home)) }()
	t := &Transfer{Format: 1, Mixed: []Mixed{}, Notes: []string{}}
	donors = slices.DeleteFunc(slices.Clone(donors), func(d Donor) bool {
		if d.Best.Improved {
			t.Recipes = append(t.Recipes, d.Name)
		} else {
			t.Notes = append(t.Notes, d.Name+" found no gain, so it has no recipe to try")
		}
		return !d.Best.Improved
	})
	if len(donors) == 0 {
		return nil, errors.New("none of the studies has found a gain, so there is no recipe to try elsewhere")
	}
	settings = byWorkload(settings)
	for i, s := range settings {
		s.Config.Eval.Exclude = folder.Path
		err := t.add(ctx, donors, s, func(state study.Progress) { show(i, len(settings), s.Name, state) })
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			t.Notes = append(t.Notes, fmt.Sprintf("%s is left out: %.400s", s.Name, strings.Join(strings.Fields(err.Error()), " ")))
		}
	}
	if len(t.Columns) == 0 {
		return nil, errors.New(strings.Join(t.Notes, "\n"))
	}
	t.flag()
	return t, t.write(folder)
}

// byWorkload gives each workload of a counted objective a setting of its own. Timed ones are told apart in one race.
func byWorkload(settings []Setting) (all []Setting) {
	for _, s := range settings {
		w := &s.Config.Eval.Workloads
		commands := slices.Concat(w.Runs, w.Holdouts)
		if o := s.Config.Objective; !o.Exact || o.Static || len(commands) < 2 {
			all = append(all, s)
			continue
		}
		for _, command := range commands {
			w.Runs, w.Holdouts = []string{command}, nil
			all = append(all, s)
		}
	}
	return all
}

func (t *Transfer) add(ctx context.Context, donors []Donor, s Setting, show func(study.Progress)) error {
	guests := make([]study.Guest, len(donors))
	for i, d := range donors {
		guests[i] = study.Guest{Recipe: d.Usable(d.Folder), Target: d.Target, SameProgram: d.isOf(s.Donor)}
	}
	if err := os.Chdir(s.Dir); err != nil {
		return err
	}
	h, err := study.Host(ctx, s.Config, guests, eachRecipe, show)
	if err != nil {
		return err
	}
	column := Column{Study: s.Donor.Name, Target: h.Target, LLVM: h.LLVM, Objective: s.Config.Objective.String(), Baseline: h.Baseline, Cells: h.Trials, donor: s.Donor}
	if !slices.ContainsFunc(h.Trials, func(t eval.Trial) bool { return len(t.Workloads) > 0 }) {
		if len(h.Workloads) == 1 && !s.Config.Objective.Static {
			column.Workload = h.Workloads[0]
		}
		t.Columns = append(t.Columns, column)
		return nil
	}
	for n, command := range h.Workloads {
		column.Workload, column.Cells = command, slices.Clone(h.Trials)
		for i, trial := range h.Trials {
			if len(trial.Workloads) > 0 && !trial.Same {
				column.Cells[i] = trial.Workloads[n]
			}
		}
		t.Columns = append(t.Columns, column)
	}
	return nil
}

func (t *Transfer) flag() {
	for i, recipe := range t.Recipes {
		for wins, a := range t.Columns {
			loses := slices.IndexFunc(t.Columns, func(b Column) bool {
				return b.Gain(i) < 0 && b.donor.isOf(a.donor) && b.Workload != a.Workload && b.Target == a.Target && b.LLVM == a.LLVM && b.Objective == a.Objective
			})
			if a.Gain(i) > 0 && loses >= 0 && !slices.ContainsFunc(t.Mixed, func(m Mixed) bool { return m.Recipe == recipe && m.Loses == loses }) {
				t.Mixed = append(t.Mixed, Mixed{recipe, wins, loses})
			}
		}
	}
}

func (t *Transfer) write(folder *output.Folder) error {
	rows := [][]string{{"recipe", "study", "workload", "target", "llvm", "objective", "baseline", "status", "ratio", "low", "high"}}
	for i, recipe := range t.Recipes {
		for _, c := range t.Columns {
			var ratio *Mean
			if cell := c.Cells[i]; cell.Status == eval.OK {
				ratio = &Mean{cell.Ratio, cell.Interval}
			}
			rows = append(rows, line(append([]any{recipe, c.Study, c.Workload, c.Target, c.LLVM, c.Objective, c.Baseline, c.Cells[i].Status}, ratio.cells()...)...))
		}
	}
	text, err := output.JSON(t)
	if err != nil {
		return err
	}
	return folder.Write(output.File{Name: filepath.Join(study.CompareFolder, TransferFile), Data: text},
		output.File{Name: filepath.Join(study.CompareFolder, TransferTable), Data: output.CSV(rows)})
}
