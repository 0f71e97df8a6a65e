package study

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/build"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/recipe"
)

// deliver writes a build to the output folder.
func (s *study) deliver(ctx context.Context, w winner, complete bool) (*Result, error) {
	if err := s.eval.Disagrees(ctx, w.Recipe.StandardName(), s.eval.Check(ctx, w.Build)); err != nil {
		return nil, err
	}
	pinned, err := s.eval.Pinned(ctx, w.Recipe)
	if err != nil {
		return nil, err
	}
	files, err := s.recipeFiles(ctx, pinned, RecipeFile, ScriptFile)
	if err != nil {
		return nil, err
	}
	for _, p := range w.front {
		pinned, err := s.eval.Pinned(ctx, p.recipe)
		if err != nil {
			return nil, err
		}
		more, err := s.recipeFiles(ctx, pinned, p.Recipe, strings.TrimSuffix(p.Recipe, ".toml")+".sh")
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	var program []byte
	if w.Program != "" {
		if program, err = os.ReadFile(w.Program); err != nil {
			return nil, err
		}
	}
	for _, part := range w.Object.Parts {
		s.Eval.Program.Record.NoteTuned(part.Bytes)
	}
	if err := s.folder.keepBuild(s.Eval.Program.Record); err != nil {
		return nil, err
	}
	for _, path := range s.eval.Libraries(w.Build) {
		library, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, output.File{Name: filepath.Base(path), Data: library, Executable: true})
	}
	result, patchFile := s.result(w, complete), output.File{Name: PatchFile}
	if w.patch != nil {
		result.Patch, patchFile.Data = &w.patch.Patch, w.patch.text
	}
	if complete && w.improved {
		if result.ByFunction, err = s.byFunction(ctx, w); err != nil {
			return nil, err
		}
	}
	summary, err := output.JSON(result)
	if err != nil {
		return nil, err
	}
	err = s.folder.Write(s.withRemovals(append(files,
		patchFile,
		output.File{Name: build.ObjectFile, Data: w.Object.Bytes},
		output.File{Name: build.ProgramFile, Data: program, Executable: true},
		output.File{Name: ResultFile, Data: summary},
	))...)
	if err != nil {
		return nil, err
	}
	return result, s.folder.store.SetResult(s.id, s.finished(result, pinned))
}

// earlier returns the folder's result, if that is this study's.
func (s *study) earlier() *Result {
	var result Result
	summary, _ := os.ReadFile(filepath.Join(s.folder.Path, ResultFile))
	if json.Unmarshal(summary, &result) == nil && result.Study == s.id {
		return &result
	}
	return nil
}

// confirmed returns the folder's result, if that is a gain which this study has confirmed.
func (s *study) confirmed() *Result {
	if result := s.earlier(); result != nil && result.Complete && result.Best.Improved {
		return result
	}
	return nil
}

// recipeFiles returns a recipe, its script and any profile, as files in one folder.
func (s *study) recipeFiles(ctx context.Context, r recipe.Recipe, recipeName, scriptName string) ([]output.File, error) {
	r = s.eval.Toolchain.Stamp(r)
	r.Objective = s.Objective.String()
	text, err := r.MarshalText()
	if err != nil {
		return nil, err
	}
	script, err := s.eval.Script(ctx, r, filepath.Join(s.folder.Path, filepath.Dir(scriptName)))
	if err != nil {
		return nil, err
	}
	files := []output.File{{Name: recipeName, Data: text}, {Name: scriptName, Data: []byte(script), Executable: true}}
	profile, err := s.eval.ProfileOf(r)
	if profile != nil {
		files = append(files, output.File{Name: filepath.Join(filepath.Dir(recipeName), r.Profile), Data: profile})
	}
	return files, err
}

var frontFile = regexp.MustCompile(`^\d+\.(toml|sh)$|^O.\.profdata$`)

// withRemovals returns each of files once, and the removal of the profiles and the points
// of a front that an earlier result may have left.
func (s *study) withRemovals(files []output.File) (all []output.File) {
	for _, level := range recipe.Levels {
		files = append(files, output.File{Name: recipe.ProfileFile(level)})
	}
	old, _ := os.ReadDir(filepath.Join(s.folder.Path, FrontFolder))
	for _, entry := range old {
		if frontFile.MatchString(entry.Name()) {
			files = append(files, output.File{Name: filepath.Join(FrontFolder, entry.Name())})
		}
	}
	for _, f := range files {
		if !slices.ContainsFunc(all, func(g output.File) bool { return g.Name == f.Name }) {
			all = append(all, f)
		}
	}
	return all
}

// keepReproducer saves the first few candidates of each class of failure.
func (s *study) keepReproducer(ctx context.Context, r recipe.Recipe, f *failure.Failure) error {
	const perClass = 3
	n := s.ledger.Failures[f.Class]
	if n > perClass {
		return nil
	}
	stem := filepath.Join(FailuresFolder, fmt.Sprintf("%s-%d", f.Class, n))
	files, err := s.recipeFiles(ctx, r, stem+".toml", stem+".sh")
	if err != nil {
		return err
	}
	comment := "# " + strings.ReplaceAll(strings.ToValidUTF8(f.Error(), "?"), "\n", "\n# ") + "\n"
	files[0].Data = append([]byte(comment), files[0].Data...)
	return s.folder.Write(files...)
}
