package study

import (
	"encoding/json"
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

// Finished is what an output folder holds.
type Finished struct {
	Result
	Description
	Recipe recipe.Recipe
}

// ReadFinished reads an output folder.
func ReadFinished(folder string) (f Finished, err error) {
	text, err := os.ReadFile(filepath.Join(folder, ResultFile))
	if err == nil {
		err = json.Unmarshal(text, &f.Result)
	}
	if err == nil {
		text, err = os.ReadFile(filepath.Join(folder, RecipeFile))
	}
	if err == nil {
		err = f.Recipe.UnmarshalText(text)
	}
	var path string
	if err == nil {
		path, err = filepath.Abs(filepath.Join(folder, RecordFile))
	}
	if err != nil {
		return f, err
	}
	record, err := store.Open(path)
	if err != nil {
		return f, err
	}
	_, err = record.Setup(f.Study, &f.Description)
	return f, errors.Join(err, record.Close())
}
