package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/script"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/textfile"
	"github.com/passtune/passtune/internal/toolchain"
)

// library reads the files and the lists of passes that a strategy is given, in terms of the LLVM in use.
type library struct {
	ctx       context.Context
	tc        *toolchain.Toolchain
	catalogue recipe.Catalogue
	dropped   []string // passes in sequences that are not on the allow-list
}

func openLibrary(ctx context.Context, llvm string) (*library, error) {
	tc, err := toolchain.Find(ctx, llvm)
	if err != nil {
		return nil, failed(err)
	}
	catalogue, err := tc.Catalogue(ctx)
	return &library{ctx: ctx, tc: tc, catalogue: catalogue}, failed(err)
}

// plan returns the strategy that --strategy names.
func (l *library) plan(spec string) (p search.Plan, err error) {
	settings, err := search.ParseSpec(spec)
	if err != nil {
		return p, err
	}
	if strings.EqualFold(filepath.Ext(settings.Strategy), script.Suffix) {
		text, err := textfile.Read(settings.Strategy, maxConfigBytes)
		if err == nil {
			p, err = script.Load(text, settings, func(line string) { fmt.Fprintln(os.Stderr, line) })
		}
		return p, err
	}
	if p, err = search.Find(spec, l); err == nil && p.Enumerate != nil && p.Enumerate.From != "" {
		if _, err = os.Stat(p.Enumerate.From); err == nil {
			p.Enumerate.From, err = filepath.Abs(p.Enumerate.From)
		}
	}
	return p, err
}

// oldRecipe reads a recipe to start from, without the passes and options that the compiler in use lacks.
func (l *library) oldRecipe(path string) (*recipe.Recipe, error) {
	r, err := readRecipe(path)
	if err != nil {
		return nil, failed(err)
	} else if err := l.tc.Suits(r); err != nil && !l.tc.Takes(r) {
		return nil, fmt.Errorf("--start %s: %w", path, err)
	} else if err != nil {
		printNotes(os.Stderr, []string{fmt.Sprintf("%s: %v; the search starts from what both have", path, err)})
	}
	known, err := l.tc.Parses(l.ctx, l.catalogue, r.Parameterised())
	r = l.catalogue.Salvage(r, known)
	return &r, failed(err)
}

// errNoPasses refuses the strategies that go by the order of passes.
var errNoPasses = errors.New("it searches the order of passes, which is fixed in GCC, and unknown in a script's compiler")

// sequence reads a list of passes, and sees that LLVM takes their parameters.
func (l *library) sequence(place, text string) (recipe.Sequence, error) {
	items, err := l.catalogue.ReadSequence(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	return items, l.check(place, items)
}

func (l *library) check(place string, items recipe.Sequence) error {
	r, err := recipe.FromText(items.String(), "", false)
	if err == nil {
		_, err = resolve(l.ctx, l.tc, []subject{{place: place, recipe: r}})
	}
	return err
}

// pool reads --pool: a list of passes, or a file of them.
func (l *library) pool(list string) (recipe.Sequence, error) {
	place := "--pool"
	if _, err := os.Stat(list); err == nil || strings.Contains(list, "/") || filepath.Ext(list) == ".txt" {
		lines, err := readLines(list)
		if err != nil {
			return nil, err
		}
		place, list = list, ""
		for _, line := range lines {
			list += line.text + ","
		}
	}
	items, err := l.sequence(place, list)
	if err != nil {
		return nil, err
	}
	passes, err := l.catalogue.Read(items.String())
	if err = errors.Join(err, passes.CheckAllowed()); err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	} else if len(items) == 0 {
		return nil, fmt.Errorf("%s names no pass", place)
	}
	return slices.Compact(slices.Sorted(slices.Values(items))), nil
}

// Groups is part of search.Library.
func (l *library) Groups(name string, k int) (groups []knowledge.Group, err error) {
	if l.tc.ByFlags() {
		return nil, errNoPasses
	} else if name == "" || name == "kmeans" {
		passes, err := l.tc.Pipeline(l.ctx, "O3", nil)
		return knowledge.Cluster(passes.Searchable(), k), failed(err)
	} else if k > 0 {
		return nil, errors.New("k is the number of groups for kmeans, and the groups are given")
	} else if name == "passes" {
		return knowledge.Singles(l.catalogue), nil
	} else if groups = knowledge.Published(name, l.catalogue); groups != nil {
		return groups, nil
	}
	lines, err := readLines(name)
	if err != nil {
		return nil, fmt.Errorf("the groups are kmeans, micomp, reducer, roicf, passes or a file: %w", err)
	}
	for _, line := range lines {
		g, err := knowledge.ParseGroup(line.text, l.catalogue, groups)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", line.place, err)
		} else if err := l.check(line.place, g.Passes); err != nil {
			return nil, err
		}
		groups = append(groups, g)
	}
	if len(groups) == 0 {
		return nil, fmt.Errorf("%s has no group; write a line for each, such as: A: sroa,instcombine", name)
	}
	return groups, nil
}

// Policy is part of search.Library.
func (l *library) Policy(name string) (_ *knowledge.Policy, hash string, err error) {
	data, policy := knowledge.Shipped("policy-tnvac"), &knowledge.Policy{}
	if l.tc.ByFlags() {
		return nil, "", errNoPasses
	}
	if name != "" {
		data, err = readLearned(name, knowledge.PolicyFile, policy)
	} else {
		err = knowledge.Decode(data, policy)
	}
	for i, g := range policy.Groups { // another LLVM may lack some passes
		policy.Groups[i].Passes = slices.DeleteFunc(g.Passes, func(item string) bool {
			_, err := l.catalogue.Read(item)
			return err != nil
		})
	}
	return policy, memo.Sum(data).String(), err
}

// readLearned reads one of learn's files, given by its own path or its folder's.
func readLearned(path, name string, into interface{ Check() error }) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, name)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	} else if err := knowledge.Decode(data, into); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}
