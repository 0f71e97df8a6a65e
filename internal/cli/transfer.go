package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/compare"
	"github.com/passtune/passtune/internal/report"
	"github.com/passtune/passtune/internal/study"
)

// isStudy reports whether a path is an output folder of tune, and not a program's.
func isStudy(path string) bool {
	return exists(filepath.Join(path, study.RecordFile)) && !exists(filepath.Join(path, configFile))
}

func donorIn(folder, name string) (d compare.Donor, err error) {
	if d.Finished, err = study.ReadFinished(folder); err == nil {
		d.Folder, err = filepath.Abs(folder)
	}
	d.Name = name
	return d, err
}

// crossStudies makes the transfer table of finished studies.
func (c *compareFlags) crossStudies(cmd *cobra.Command, folders []string) error {
	if i := slices.IndexFunc(folders, func(path string) bool { return !isStudy(path) }); i >= 0 {
		return fmt.Errorf("%s is not a study's output folder; name either only those, or programs", folders[i])
	} else if len(c.strategies)+len(c.sweeps) > 0 {
		return fmt.Errorf("%s is a finished study, so there is no --strategy to choose; name programs to compare those", folders[0])
	}
	var donors []compare.Donor
	for _, folder := range folders {
		d, err := donorIn(folder, filepath.Clean(folder))
		if err != nil {
			return failed(err)
		} else if !slices.ContainsFunc(donors, func(other compare.Donor) bool { return other.Folder == d.Folder }) {
			donors = append(donors, d)
		}
	}
	if _, err := applyConfig(cmd); err != nil {
		return err
	}
	t, err := c.cross(cmd, donors)
	if err == nil && c.json {
		return failed(printIndented(t))
	}
	return err
}

// bestStudies returns each program's best in a comparison.
func (c *compareFlags) bestStudies(r *compare.Result) (donors []compare.Donor, err error) {
	for _, name := range r.Programs {
		var best *compare.Study
		for i, s := range r.Studies {
			if s.Program == name && !s.Unmet && (best == nil || s.Ratio < best.Ratio) {
				best = &r.Studies[i]
			}
		}
		if best != nil {
			d, err := donorIn(filepath.Join(c.study.Out, best.Folder), name)
			if donors = append(donors, d); err != nil {
				return nil, err
			}
		}
	}
	return donors, nil
}

// cross tries the donors' recipes on each other's programs, also with the other LLVMs and targets that are asked for.
func (c *compareFlags) cross(cmd *cobra.Command, donors []compare.Donor) (*compare.Transfer, error) {
	variants := [][]string{nil}
	for _, llvm := range c.alsoLLVM {
		variants = append(variants, []string{"--llvm=" + anchored(llvm)})
	}
	for _, target := range c.alsoTargets {
		variants = append(variants, []string{"--target=" + target})
	}
	var settings []compare.Setting
	for _, d := range donors {
		for _, more := range variants {
			p, err := recordedProgram(cmd, d.Folder, d.Finished, append(more, fmt.Sprint("--jobs=", c.config.Jobs))...)
			if p.Name = strings.Join(append([]string{d.Name}, more...), " "); err != nil {
				return nil, fmt.Errorf("%s: %w", p.Name, err)
			}
			settings = append(settings, compare.Setting{Donor: d, Program: p})
		}
	}
	status, show := newStudies("setting")
	t, err := compare.Cross(cmd.Context(), donors, settings, c.study.Out, show)
	if status.close(); err != nil {
		return nil, failed(err)
	}
	if writeReport(c.study.Out); c.json {
		printNotes(os.Stderr, t.Notes)
		return t, nil
	}
	cells, columns := report.Crossed(t)
	columns.Print(os.Stdout, true)
	fmt.Println()
	cells.Print(os.Stdout, false)
	fmt.Printf("\n%s\n", strings.Join(append([]string{report.TransferVerdict(t)}, report.MixedResults(t)...), "\n"))
	printNotes(os.Stdout, t.Notes)
	_, err = fmt.Printf("Wrote %s/{%s,%s/{%s,%s}}\n", filepath.Clean(c.study.Out), study.ReportFile, study.CompareFolder, compare.TransferFile, compare.TransferTable)
	return t, failed(err)
}
