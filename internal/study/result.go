package study

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// Result is result.json.
type Result struct {
	Format    int                      `json:"format"`
	Complete  bool                     `json:"complete"` // false: the best so far of a study that has not ended
	LLVM      string                   `json:"llvm"`
	Target    string                   `json:"target"`
	Seed      uint64                   `json:"seed"`
	Objective string                   `json:"objective"`
	Limits    []string                 `json:"limits"`
	Units     map[string]string        `json:"units"`
	Baselines map[string]metric.Values `json:"baselines"`
	Baseline  string                   `json:"baseline"`
	Best      Best                     `json:"best"`
	Front     []Point                  `json:"front"`
	Search    Search                   `json:"search"`
	Coverage  eval.Coverage            `json:"coverage"`
	Notes     []string                 `json:"notes"`
}

// Best is the delivered build.
type Best struct {
	Metrics   metric.Values `json:"metrics"`
	Improved  bool          `json:"improved"`
	Validated bool          `json:"validated"`
	Interval  *[2]float64   `json:"interval,omitempty"` // of the objective over the baseline's
	Passes    int           `json:"passes"`
	Options   int           `json:"options"`
}

// Point is a build that no other beats on every objective.
type Point struct {
	Metrics metric.Values `json:"metrics"`
	Recipe  string        `json:"recipe"`
}

// Search counts the search's work, that of earlier commands included.
type Search struct {
	Evaluations      int                   `json:"evaluations"`
	Resumed          int                   `json:"resumed"` // evaluations that earlier commands made
	DistinctPrograms int                   `json:"distinct_programs"`
	Seconds          float64               `json:"seconds"`
	Failures         map[failure.Class]int `json:"failures"`
	CleaningCut      bool                  `json:"cleaning_cut"` // the budget ended before the recipe was at its shortest
}

// JSON returns the result as result.json holds it.
func (r *Result) JSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(r)
	return text.Bytes(), err
}

func (s *study) result(w winner, complete bool) *Result {
	r := &Result{
		Format: 1, Complete: complete, LLVM: s.eval.Toolchain.Version, Target: s.eval.Program.Machine.Triple,
		Seed: s.Seed, Objective: s.Objective.String(), Limits: []string{}, Units: map[string]string{},
		Baselines: s.baselineValues(), Baseline: s.baseline,
		Best:   Best{Metrics: w.Values, Improved: w.improved, Validated: !s.Eval.NoRun, Interval: w.interval},
		Front:  []Point{{w.Values, RecipeFile}},
		Search: s.ledger.Search, Coverage: s.coverage,
		Notes: append(append([]string{}, s.eval.Notes()...), s.notes...),
	}
	r.Best.Passes, r.Best.Options = w.Recipe.Count()
	r.Search.Seconds = time.Since(s.began).Round(time.Millisecond).Seconds()
	if r.Search.Failures == nil {
		r.Search.Failures = map[failure.Class]int{}
	}
	for _, l := range s.Limits {
		r.Limits = append(r.Limits, l.Text)
	}
	for _, m := range append(s.goal.Metrics(), metric.Size) {
		r.Units[m.Name] = m.Unit
	}
	const tooShort = 0.005 // seconds, most of which go to starting processes
	if took, timed := r.Baselines[s.baseline][metric.Time.Name]; timed && took < tooShort {
		r.Notes = append(r.Notes, "the workloads take under 5 ms, which is mostly the start of a process; give them more work, or print the time that matters and name it with --metric")
	}
	if s.ledger.Evaluations == 0 && complete && !s.done() {
		r.Notes = append(r.Notes, fmt.Sprintf("the budget left no time to search; try --budget %s",
			(3*(time.Since(s.began)+s.confirmationTime())).Truncate(10*time.Second)+10*time.Second))
	}
	return r
}

// deliver writes a build to the output folder.
func (s *study) deliver(ctx context.Context, w winner, complete bool) (*Result, error) {
	w.Recipe.LLVM = s.eval.Toolchain.Version
	text, err := w.Recipe.MarshalText()
	if err != nil {
		return nil, err
	}
	script, err := s.eval.Script(ctx, w.Recipe, s.folder.path)
	if err != nil {
		return nil, err
	}
	var program []byte
	if w.Program != "" {
		if program, err = os.ReadFile(w.Program); err != nil {
			return nil, err
		}
	}
	result := s.result(w, complete)
	summary, err := result.JSON()
	if err != nil {
		return nil, err
	}
	return result, s.folder.write(
		file{RecipeFile, text, 0o666},
		file{ScriptFile, []byte(script), 0o777},
		file{build.ObjectFile, w.Object.Bytes, 0o666},
		file{build.ProgramFile, program, 0o777},
		file{ResultFile, summary, 0o666},
	)
}

// keepReproducer saves the first few candidates of each class of failure.
func (s *study) keepReproducer(ctx context.Context, r recipe.Recipe, f *failure.Failure) error {
	const perClass = 3
	n := s.ledger.Failures[f.Class]
	if n > perClass {
		return nil
	}
	text, err := r.MarshalText()
	if err != nil {
		return err
	}
	script, err := s.eval.Script(ctx, r, filepath.Join(s.folder.path, failuresFolder))
	if err != nil {
		return err
	}
	comment := "# " + strings.ReplaceAll(strings.ToValidUTF8(f.Error(), "?"), "\n", "\n# ") + "\n"
	stem := filepath.Join(failuresFolder, fmt.Sprintf("%s-%d", f.Class, n))
	return s.folder.write(file{stem + ".toml", append([]byte(comment), text...), 0o666}, file{stem + ".sh", []byte(script), 0o777})
}
