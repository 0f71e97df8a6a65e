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
	"github.com/passtune/passtune/internal/hot"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// Result is result.json.
type Result struct {
	Format    int                      `json:"format"`
	Complete  bool                     `json:"complete"`        // false: the best so far of a study that has not ended
	Study     string                   `json:"study,omitempty"` // its key in the record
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
	Stopped   []string                 `json:"stopped,omitempty"`  // baselines whose time is only a lower bound
	Function  string                   `json:"function,omitempty"` // what times are of, if not of whole runs
	Workloads []Workload               `json:"workloads,omitempty"`
	Hot       *hot.Map                 `json:"hot,omitempty"`
	Patch     *Patch                   `json:"patch,omitempty"`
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
	Profile   string        `json:"profile,omitempty"` // the file that the recipe needs
}

// Workload is the tuned build beside the baseline on one workload.
type Workload struct {
	Command  string      `json:"command"`
	Number   int         `json:"number"` // from 1, among the runs or among the hold-outs
	Holdout  bool        `json:"holdout"`
	Metric   string      `json:"metric"`
	Baseline float64     `json:"baseline"`
	Tuned    float64     `json:"tuned"`
	Interval *[2]float64 `json:"interval,omitempty"` // of tuned over baseline; none from one run
	Slower   bool        `json:"slower"`             // surely worse
}

// Patch is the recipe's loop hints as pragmas, measured as a build of their own.
type Patch struct {
	File     string        `json:"file"`
	Build    string        `json:"build"` // the standard build that the patched sources got
	Metrics  metric.Values `json:"metrics"`
	Interval *[2]float64   `json:"interval"` // of the objective over the baseline's
	Improved bool          `json:"improved"`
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
		Format: 1, Complete: complete, Study: s.id, LLVM: s.eval.Toolchain.Version, Target: s.eval.Program.Machine.Triple,
		Seed: s.Seed, Objective: s.Objective.String(), Limits: []string{}, Units: map[string]string{},
		Baselines: s.baselineValues(), Baseline: s.baseline,
		Best:   Best{Metrics: w.Values, Improved: w.improved, Validated: !s.Eval.NoRun, Interval: w.interval, Profile: w.Recipe.Profile},
		Front:  []Point{{w.Values, RecipeFile}},
		Search: s.ledger.Search, Coverage: s.coverage,
		Function: s.eval.Timed(), Workloads: w.workloads, Hot: s.setup.Hot,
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
	for _, name := range eval.StandardNames() {
		if b := s.baselines[name]; b != nil && b.Stopped {
			r.Stopped = append(r.Stopped, name)
		}
	}
	r.Notes = append(r.Notes, s.advice(r)...)
	return r
}

// deliver writes a build to the output folder.
func (s *study) deliver(ctx context.Context, w winner, complete bool) (*Result, error) {
	if err := s.eval.Disagrees(ctx, w.Recipe.StandardName(), s.eval.Check(ctx, w.Build)); err != nil {
		return nil, err
	}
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
	files, err := s.profileFiles(w.Recipe)
	if err != nil {
		return nil, err
	}
	result, patchFile := s.result(w, complete), file{name: PatchFile, mode: 0o666}
	if w.patch != nil {
		result.Patch, patchFile.data = &w.patch.Patch, w.patch.text
	}
	summary, err := result.JSON()
	if err != nil {
		return nil, err
	}
	return result, s.folder.write(append(files,
		patchFile,
		file{RecipeFile, text, 0o666},
		file{ScriptFile, []byte(script), 0o777},
		file{build.ObjectFile, w.Object.Bytes, 0o666},
		file{build.ProgramFile, program, 0o777},
		file{ResultFile, summary, 0o666},
	)...)
}

// confirmed returns the folder's result, if that is a gain which this study has confirmed.
func (s *study) confirmed() *Result {
	var result Result
	summary, _ := os.ReadFile(filepath.Join(s.folder.path, ResultFile))
	if json.Unmarshal(summary, &result) == nil && result.Study == s.id && result.Complete && result.Best.Improved {
		return &result
	}
	return nil
}

// profileFiles returns the profile that r needs, and the removal of any other.
func (s *study) profileFiles(r recipe.Recipe) (files []file, err error) {
	for _, level := range recipe.Levels {
		f := file{name: recipe.ProfileFile(level), mode: 0o666}
		if f.name == r.Profile {
			f.data, err = s.eval.ProfileOf(r)
		}
		files = append(files, f)
	}
	return files, err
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
	files := []file{{stem + ".toml", append([]byte(comment), text...), 0o666}, {stem + ".sh", []byte(script), 0o777}}
	if profile, err := s.eval.ProfileOf(r); err != nil {
		return err
	} else if profile != nil {
		files = append(files, file{filepath.Join(failuresFolder, r.Profile), profile, 0o666})
	}
	return s.folder.write(files...)
}
