package study

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/passtune/passtune/internal/campaign"
	"github.com/passtune/passtune/internal/enumerate"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/project"
	"github.com/passtune/passtune/internal/store"
)

// The files of the output folder, beside those that rebuild.sh makes.
const (
	RecipeFile     = "recipe.toml"
	ScriptFile     = "rebuild.sh"
	ResultFile     = "result.json"
	PatchFile      = "loops.patch"
	FrontFolder    = "front"
	RecordFile     = "study.db"
	buildFile      = "build.json"
	FailuresFolder = "failures"
	ReportFile     = "report.html"
)

// OpenFolder opens an output folder that tune, inject and enumerate may share, since one
// out in passtune.toml serves them all.
func OpenFolder(out string) (*output.Folder, error) {
	return output.Open(out, RecordFile, func(name string) bool {
		return campaign.Writes(name) || enumerate.Writes(name) || name == CompareFolder || name == buildFile || name == ReportFile
	})
}

// CompareFolder is where compare keeps its files in such a folder.
const CompareFolder = "compare"

// folder is the output folder with its record.
type folder struct {
	*output.Folder
	store    *store.Store
	wasEmpty bool // of studies
}

func openFolder(out string) (_ *folder, err error) {
	f := &folder{}
	if f.Folder, err = OpenFolder(out); err != nil {
		return nil, err
	}
	if f.store, err = store.Open(filepath.Join(f.Path, RecordFile)); err == nil {
		f.wasEmpty, err = f.store.Empty()
	}
	if err != nil {
		f.Close()
	}
	return f, err
}

// ReadBuild returns what the commands on an output folder have seen of the user's build. That
// can always be seen again.
func ReadBuild(out string) *project.Record {
	var record project.Record
	if text, _ := os.ReadFile(filepath.Join(out, buildFile)); json.Unmarshal(text, &record) != nil {
		return &project.Record{}
	}
	return &record
}

// keepBuild saves a record even if the study cannot start, since the next command will find the build up to date.
func (f *folder) keepBuild(record *project.Record) error {
	if len(record.Commands)+len(record.Hot) == 0 {
		return nil
	}
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return f.Write(output.File{Name: buildFile, Data: text})
}

// close leaves nothing behind if no study got under way.
func (f *folder) close() error {
	defer f.Close()
	empty, _ := f.store.Empty()
	err := f.store.Close()
	if empty && !f.Has(ResultFile) { // without the record, the next command would refuse the folder
		_ = os.Remove(filepath.Join(f.Path, RecordFile))
	}
	return err
}
