package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/enumerate"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/report"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/study"
)

type enumerateFlags struct {
	programFlags
	enumerate.Config
	groups, level, out string
	k                  int
}

func enumerateCommand() *cobra.Command {
	var n enumerateFlags
	cmd := &cobra.Command{
		Use:   "enumerate [flags] FILE... [-- CLANG-FLAGS]",
		Short: "Count the distinct programs among all sequences of some groups of passes",
		Long: "Find every distinct program that a sequence of groups of passes gives, with the shortest sequence for each.\n" +
			"Nothing is run. 'tune --strategy exhaustive' with the same --objective and --out then measures them\nwithout enumerating again.",
		Example: "  passtune enumerate --groups groups.txt --max-length 4 kernel.c",
		RunE:    n.run,
	}
	f := cmd.Flags()
	f.StringVar(&n.groups, "groups", "kmeans", "kmeans, micomp, reducer, roicf, passes, or a `file` with lines of the form NAME: pass,pass,...")
	f.IntVar(&n.k, "k", 0, "the `number` of groups for kmeans (default: by the elbow)")
	f.IntVar(&n.Length, "max-length", search.DefaultGroups, "the most groups in a sequence, a `number`")
	f.BoolVar(&n.IROnly, "ir-only", false, "generate no code, and so count no objects")
	f.StringVar(&n.level, "level", "", "the `level` of the front end and code generator (default O3, or Oz for size)")
	f.StringVar(&n.out, "out", defaultOut, "the output `folder`; an enumeration in it is gone on from")
	n.register(cmd)
	f.Lookup("objective").Usage = "the `metric` that a later study will have; it only chooses the level"
	showOnly(cmd, "groups", "k", "max-length", "ir-only", "level", "objective", "build", "program", "include", "exclude", "out", "llvm", "jobs", "json")
	return cmd
}

func (n *enumerateFlags) run(cmd *cobra.Command, args []string) error {
	began := time.Now()
	objectives, err := n.complete(cmd, args)
	if err == nil {
		err = checkLevel(&n.level)
	}
	switch {
	case err != nil:
		return err
	case n.Length < 1 || n.Length > search.MostGroups:
		return fmt.Errorf("--max-length must be from 1 to %d", search.MostGroups)
	case cmd.Flags().Changed("k") && (n.k < 1 || n.k > search.MostClusters):
		return fmt.Errorf("--k must be from 1 to %d", search.MostClusters)
	}
	l, err := openLibrary(cmd.Context(), n.llvm)
	if err != nil {
		return err
	}
	if n.Groups, err = l.Groups(n.groups, n.k); err != nil {
		return err
	}
	if err := enumerate.CheckSize(len(n.Groups), n.Length); err != nil {
		return err
	}
	base, _ := recipe.FromText("", n.level, objectives[0].ForSize())
	for _, g := range n.Groups {
		passes, err := l.catalogue.Join(g.Passes)
		if err != nil {
			return err
		}
		n.Moves = append(n.Moves, base.WithUnit(0, base.Units[0].WithStage(0, recipe.Stage{Passes: passes})))
	}
	cmd.Annotations = map[string]string{onInterrupt: "; the same command goes on from there"}
	r, err := n.enumerate(cmd.Context(), l, began)
	if err != nil {
		return failed(err)
	}
	if writeReport(n.out); n.json {
		return failed(printIndented(r))
	}
	return failed(n.print(os.Stdout, r))
}

func (n *enumerateFlags) enumerate(ctx context.Context, l *library, began time.Time) (*enumerate.Report, error) {
	folder, err := study.OpenFolder(n.out)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if err := enumerate.CheckFolder(folder); err != nil {
		return nil, err
	}
	n.config.Program.Harness = nil
	e, err := eval.Open(ctx, l.tc, eval.Config{Program: n.config.Program, Jobs: n.config.Jobs, NoRun: true})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	status, show := newState(5 * time.Second)
	n.Jobs, n.Folder = n.config.Jobs, folder
	n.Going = func(g *enumerate.Graph, length int) bool {
		show(fmt.Sprintf("enumerating length %d of %d: %d states", length, n.Length, len(g.States)-1))
		return true
	}
	g, reused, err := enumerate.Run(ctx, e, n.Config)
	if status.close(); err != nil {
		return nil, err
	}
	r := g.Report(n.Length)
	if r.DistinctIR == 0 {
		return nil, errors.New("every group crashes the optimiser; 'passtune measure --pipeline' shows why")
	}
	printNotes(os.Stderr, e.Notes()[1:])
	r.LLVM, r.Level, r.Reused, r.Seconds = l.tc.Version, n.Moves[0].Units[0].Level, min(reused, r.States), float64(time.Since(began).Milliseconds())/1000
	return r, g.Publish(folder, r, l.catalogue)
}

func (n *enumerateFlags) print(to io.Writer, r *enumerate.Report) error {
	var out strings.Builder
	for _, g := range r.Groups {
		fmt.Fprintf(&out, "%s: %s\n", g.Name, g.Passes)
	}
	for _, table := range []*report.Table{report.Lengths(r), report.Estimates(r)} {
		if len(table.Rows) > 0 {
			out.WriteString("\n")
			table.Print(&out, false)
		}
	}
	out.WriteString("\n")
	if len(r.Extrapolated) > 0 {
		last := r.Extrapolated[len(r.Extrapolated)-1]
		fmt.Fprintf(&out, "On a straight line, redundancy would be %s by length %d.\n", report.Percent(last.SoFar), last.Length)
	}
	for _, class := range slices.Sorted(maps.Keys(r.Failures)) {
		fmt.Fprintf(&out, "%d sequences end in %s.\n", r.Failures[class], class)
	}
	if !n.IROnly {
		fmt.Fprintf(&out, "Beside -O3, %s would need a run.\n", report.Count(r.Experiments, "object", "objects"))
	}
	fmt.Fprintf(&out, "Walked %d states (%d from an earlier command) in %.1f s at -%s on LLVM %s.\n", r.States, r.Reused, r.Seconds, r.Level, r.LLVM)
	fmt.Fprintf(&out, "Wrote %s/{%s,%s,%s,%s}\n", filepath.Clean(n.out), enumerate.ResultFile, enumerate.ProgramsFile, enumerate.SequencesFile, study.ReportFile)
	_, err := io.WriteString(to, out.String())
	return err
}
