package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/store"
	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/textfile"
)

// Graph is part of search.Library.
func (l *library) Graph(name string) (*knowledge.Graph, error) {
	if name == "" {
		return l.graphOf()
	}
	return l.graphOf(name)
}

// graphOf returns the graph of some sources or, without any, of the standard levels.
func (l *library) graphOf(sources ...string) (*knowledge.Graph, error) {
	if l.tc.ByFlags() {
		return nil, errNoPasses
	}
	g := knowledge.NewGraph()
	for i := 0; i < 4 && len(sources) == 0; i++ {
		passes, err := l.tc.Pipeline(l.ctx, []string{"O2", "O3", "Os", "Oz"}[i], nil)
		if err != nil {
			return nil, failed(err)
		}
		g.Add(passes.Searchable())
	}
	for _, path := range sources {
		own := knowledge.NewGraph()
		if err := l.addTo(own, path); err != nil {
			return nil, err
		} else if len(own.Passes()) == 0 {
			return nil, fmt.Errorf("%s holds no sequence of passes, and no study that found one", path)
		}
		g.Merge(own)
	}
	if len(l.dropped) > 0 {
		printNotes(os.Stderr, []string{"the graph leaves out passes that are not on the allow-list: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(l.dropped))), ", ")})
		l.dropped = nil
	}
	return g, l.check("the graph", g.Passes())
}

var savedGraph = regexp.MustCompile(`(?im)^\s*(strict\s+)?(di)?graph\b[^\n]*\s*\{`)

func (l *library) addTo(g *knowledge.Graph, path string) error {
	if info, err := os.Stat(path); err != nil {
		return err
	} else if info.IsDir() || filepath.Base(path) == study.RecordFile {
		return addStudies(g, path)
	}
	text, err := textfile.Read(path, maxPipelinesBytes)
	switch {
	case err != nil:
		return err
	case savedGraph.MatchString(text):
		var saved *knowledge.Graph
		if saved, err = knowledge.ParseDOT(text, l.catalogue); err == nil {
			g.Merge(saved)
		}
	case filepath.Ext(path) == ".toml":
		var r recipe.Recipe
		err = r.UnmarshalText([]byte(text))
		addRecipe(g, r)
	default:
		return l.addSequences(g, splitLines(path, text))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (l *library) addSequences(g *knowledge.Graph, lines []line) error {
	for _, line := range lines {
		passes, err := l.catalogue.Read(line.text)
		if r, standard := recipe.Standard(strings.TrimPrefix(line.text, "-")); standard {
			passes, err = l.tc.Pipeline(l.ctx, r.Units[0].Level, nil)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", line.place, err)
		}
		for _, pass := range passes.Leaves() {
			if (recipe.Pipeline{pass}).CheckAllowed() != nil {
				l.dropped = append(l.dropped, pass.Name)
			}
		}
		g.Add(passes.Searchable())
	}
	return nil
}

func addRecipe(g *knowledge.Graph, r recipe.Recipe) {
	for _, u := range r.Units {
		g.Add(recipe.Pipeline(u.Passes()).Searchable())
	}
}

// addStudies adds the best of each study in a folder, at any depth.
func addStudies(g *knowledge.Graph, folder string) error {
	root, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != study.RecordFile {
			return err
		}
		if path, err = filepath.Abs(path); err != nil {
			return err
		}
		record, err := store.Open(path)
		if err != nil {
			return err
		}
		recipes, err := record.BestRecipes()
		for _, r := range recipes {
			addRecipe(g, r)
		}
		return errors.Join(err, record.Close())
	})
}
