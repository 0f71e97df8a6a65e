package study

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/store"
)

// Program is one of several to tune, with a study's settings.
type Program struct {
	Name   string
	Dir    string // absolute; its paths are relative to this
	Config Config
}

var unsafeInName = regexp.MustCompile(`[^\w.=]+`)

// FolderName returns text as part of the name of a folder.
func FolderName(text string) string {
	return fmt.Sprintf("%.60s", unsafeInName.ReplaceAllString(text, "-"))
}

// Invocation is how the program was given, with what the configuration file added.
type Invocation struct {
	Flags []string `json:"flags"`
	Files []string `json:"files"`
	Clang []string `json:"clang"` // after --
}

// Finished is what the record keeps of a delivery.
type Finished struct {
	Result `json:"result"`
	Description
	Recipe     recipe.Recipe `json:"recipe"`
	Invocation Invocation    `json:"invocation"`
	Dir        string        `json:"dir"`      // where the command ran
	Out        string        `json:"out"`      // the output folder, as it was given there
	Relative   string        `json:"relative"` // Dir from that folder
	Legs       []string      `json:"legs"`     // the keys of the studies that it is made of, if of several
}

func (s *study) finished(r *Result, delivered recipe.Recipe) Finished {
	dir := s.eval.Program.Dir
	relative, _ := filepath.Rel(s.folder.Path, dir)
	return Finished{*r, s.setup.Description, s.eval.Toolchain.Stamp(delivered), s.Invocation, dir, s.Out, relative, s.ledger.legs}
}

// OpenRecord opens that of an output folder, and does not make one.
func OpenRecord(folder string) (*store.Store, error) {
	path, err := filepath.Abs(filepath.Join(folder, RecordFile))
	if err != nil {
		return nil, err
	} else if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("%s is not the output folder of passtune tune: it has no %s", folder, RecordFile)
	}
	return store.Open(path)
}

// ErrNoResult says that a record has none.
var ErrNoResult = errors.New("its study has delivered nothing yet; run the same tune command again")

// ReadFinished returns what an output folder's record says was last delivered.
func ReadFinished(folder string) (f Finished, err error) {
	record, err := OpenRecord(folder)
	if err != nil {
		return f, err
	}
	found, err := record.Result(&f)
	if !found {
		err = fmt.Errorf("%s: %w", folder, ErrNoResult)
	}
	return f, errors.Join(err, record.Close())
}

// Home returns the program's folder, which may have moved together with the output folder.
func (f Finished) Home(folder string) (string, error) {
	folder, _ = filepath.Abs(folder)
	folder, _ = filepath.EvalSymlinks(folder)
	moved := filepath.Join(folder, f.Relative)
	for _, dir := range []string{moved, f.Dir} {
		if _, err := os.Stat(filepath.Join(dir, append(f.Invocation.Files, ".")[0])); err == nil && (dir == f.Dir || len(f.Invocation.Files) > 0 && !filepath.IsAbs(f.Invocation.Files[0])) {
			return dir, nil
		}
	}
	return "", fmt.Errorf("the study's sources are no longer in %s, nor in %s", f.Dir, moved)
}

// Usable returns the recipe with its profile, if it has one, by absolute path.
func (f Finished) Usable(folder string) recipe.Recipe {
	r := f.Recipe
	if r.Profile != "" {
		r.Profile, _ = filepath.Abs(filepath.Join(folder, r.Profile))
	}
	return r
}

// Recorded returns the recipe of an evaluation. Each leg counts its own, so one that has failed goes first.
func (f Finished) Recorded(folder string, number int) (r recipe.Recipe, err error) {
	record, err := OpenRecord(folder)
	if err != nil {
		return r, err
	}
	defer record.Close()
	var chosen *store.Evaluation
	for _, key := range append([]string{f.Study}, f.Legs...) {
		e, err := record.Evaluation(key, number)
		if err != nil {
			return r, err
		} else if e != nil && (chosen == nil || chosen.Failure == nil && e.Failure != nil) {
			chosen = e
		}
	}
	if chosen == nil {
		return r, fmt.Errorf("the study has no evaluation %d; passtune report --format csv lists them", number)
	}
	err = r.UnmarshalText(chosen.Recipe)
	return r, err
}
