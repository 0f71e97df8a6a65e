package enumerate

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/recipe"
)

// The files of an enumeration in an output folder.
const (
	ResultFile    = "enumeration.json"
	ProgramsFile  = "programs.csv"
	SequencesFile = "sequences.txt"
	statesFolder  = "states" // has a file for each program, groups and level
)

// Writes reports whether a file in an output folder is an enumeration's.
func Writes(name string) bool {
	return slices.Contains([]string{ResultFile, ProgramsFile, SequencesFile, statesFolder}, name)
}

// CheckFolder refuses a folder in which files of these names are someone else's.
func CheckFolder(f *output.Folder) error {
	for _, name := range []string{ResultFile, ProgramsFile, SequencesFile} {
		if f.Has(name) && !f.Has(statesFolder) {
			return fmt.Errorf("%s is not passtune's, and would be replaced; choose another folder with --out", filepath.Join(f.Path, name))
		}
	}
	return nil
}

func statesFile(key string) string { return filepath.Join(statesFolder, key+".json") }

// load returns what a folder holds, if that can be read. It can always be found again.
func load(folder, key string) (g Graph) {
	text, _ := os.ReadFile(filepath.Join(folder, statesFile(key)))
	if json.Unmarshal(text, &g) != nil {
		return Graph{}
	}
	return g
}

// save keeps the graph for later commands.
func (g *Graph) save(f *output.Folder) error {
	text, err := json.Marshal(g)
	if err != nil {
		return err
	}
	return f.Write(output.File{Name: statesFile(g.Key), Data: text})
}

// Publish writes a report, and the programs that it counts.
func (g *Graph) Publish(f *output.Folder, r *Report, c recipe.Catalogue) error {
	rows := [][]string{{"sequence", "length", "status", "size", "ir", "object", "first_with_object", "equals_O3"}}
	pipelines := fmt.Appendf(nil, "# One sequence for each distinct program. Measure them with --level %s.\n", r.Level)
	summary, err := output.JSON(r)
	for _, p := range g.Programs(r.MaxLength) {
		names, passes := g.Sequence(p.Path)
		status, size := "ok", ""
		if p.Failed != "" {
			status = string(p.Failed)
		} else if p.Object != "" {
			size = fmt.Sprint(p.Size)
		}
		rows = append(rows, []string{
			output.Inert(strings.Join(names, " ")), fmt.Sprint(len(names)), status, size, p.IR, p.Object, fmt.Sprint(p.NewObject), fmt.Sprint(size != "" && p.Object == g.O3),
		})
		if p.NewObject || g.O3 == "" {
			pipeline, parseErr := c.Join(passes)
			pipelines, err = fmt.Appendf(pipelines, "%s # %s\n", pipeline.Joined(), strings.Join(names, " ")), errors.Join(err, parseErr)
		}
	}
	if err != nil {
		return err
	}
	return f.Write(output.File{Name: ResultFile, Data: summary}, output.File{Name: ProgramsFile, Data: output.CSV(rows)}, output.File{Name: SequencesFile, Data: pipelines})
}
