package recipe

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Own is the level of a unit that leaves files as the user's build makes them.
const Own = "own"

// Source is a file as it was when a recipe was validated.
type Source struct {
	File     string `toml:"file"`               // the end of its path
	Settings string `toml:"settings,omitempty"` // a hash of its flags, since a build may compile it in several ways
	Level    string `toml:"level,omitempty"`    // in the user's build
	// Code is a hash of its IR, or AnyCode if the treatment suits any. Without it, the file is left alone.
	Code string `toml:"code,omitempty"`
}

// AnyCode is a Source's Code.
const AnyCode = "any"

// FileName returns what a recipe calls a file: its path from root, or from where the two part.
func FileName(root, path string) string {
	name, _ := filepath.Rel(root, path)
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	return name
}

// EndsIn reports whether a name in a recipe fits an absolute path.
func EndsIn(path, name string) bool { return strings.HasSuffix(path, filepath.Clean("/"+name)) }

func isDebugLevel(level string) bool { return level == "O0" || level == "Og" }

// SourceFor returns what r knows of a compile of the file at path, and whether r treats it.
// A recipe that lists no sources treats what its units name, whatever the code.
func (r Recipe) SourceFor(path, settings, level string) (best Source, treated bool) {
	sources := r.Sources
	for i := 0; len(r.Sources) == 0 && i < len(r.Units); i++ {
		for _, file := range r.Units[i].Files {
			sources = append(sources, Source{File: file, Code: AnyCode})
		}
		if len(r.Units[i].Files) == 0 {
			best = Source{Code: AnyCode}
		}
	}
	fit := func(s Source) []int {
		return []int{len(s.File), count01(s.Settings == settings), count01(s.Code != "")}
	}
	for _, s := range sources {
		if EndsIn(path, s.File) && slices.Compare(fit(s), fit(best)) > 0 {
			best = s
		}
	}
	forDebugging := isDebugLevel(level) && best.Level != "" && !isDebugLevel(best.Level)
	return best, best.Code != "" && !forDebugging
}

func count01(b bool) int {
	if b {
		return 1
	}
	return 0
}

// ReadNames reads only as much of recipe.toml as SourceFor needs.
func ReadNames(text []byte) (r Recipe, ok bool) {
	var file struct {
		Format  int
		Sources []Source `toml:"sources"`
		Unit    []struct{ Files []string }
	}
	if head, _, _ := bytes.Cut(text, []byte("\n[[unit]]")); bytes.Contains(head, []byte("\nsources = [\n  {")) {
		text = append(slices.Clip(head), "\n[[unit]]"...) // the units are long, and then not needed
	}
	ok = toml.Unmarshal(text, &file) == nil && file.Format >= 1 && file.Format <= Format && len(file.Unit) > 0
	for _, u := range file.Unit {
		r.Units = append(r.Units, Unit{Files: u.Files})
	}
	r.Sources = file.Sources
	return r, ok
}
