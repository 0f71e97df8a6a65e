package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/features"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

type featuresFlags struct {
	programFlags
	subjectFlags
	byFunction, csv, list bool
}

func featuresCommand() *cobra.Command {
	var f featuresFlags
	cmd := &cobra.Command{
		Use:   "features [flags] FILE... [-- CLANG-FLAGS]",
		Short: "Print the static features of a program's IR",
		Long: "Print MILEPOST's features and ROICF's, for the program or for each function. They are those of the IR as the\n" +
			"front end leaves it or, with --pipeline or --recipe, after that. Nothing is run.",
		Example: "  passtune features --by-function --csv parser.c\n  passtune features --pipeline O2 --json main.c",
		RunE:    f.run,
	}
	cmd.Flags().BoolVar(&f.byFunction, "by-function", false, "give a row for each function")
	cmd.Flags().BoolVar(&f.csv, "csv", false, "print CSV")
	cmd.Flags().BoolVar(&f.list, "list", false, "say what each feature counts")
	f.subjectFlags.register(cmd, false)
	f.programFlags.register(cmd)
	showOnly(cmd, "by-function", "csv", "json", "list", "pipeline", "recipe", "level", "build", "program", "include", "exclude", "target", "llvm")
	return cmd
}

// featureRow is the program's, or one function's.
type featureRow struct {
	Function string             `json:"function,omitempty"`
	Features map[string]float64 `json:"features"`
	vector   features.Vector
}

func (f *featuresFlags) run(cmd *cobra.Command, args []string) error {
	if f.list && f.json {
		meanings := map[string]string{}
		for _, feature := range features.All {
			meanings[feature.Name] = feature.Meaning
		}
		return failed(printIndented(meanings))
	} else if f.list {
		return failed(printFeatures(func(i int) string { return features.All[i].Meaning }))
	}
	program, err := f.extract(cmd, args)
	if err != nil {
		return err
	}
	rows := []featureRow{{vector: program.Vector()}}
	if f.byFunction {
		rows = rows[:0]
		for _, function := range program {
			rows = append(rows, featureRow{Function: function.Name, vector: function.Vector()})
		}
	}
	return failed(f.print(rows))
}

func (f *featuresFlags) extract(cmd *cobra.Command, args []string) (features.Program, error) {
	if _, err := f.complete(cmd, args); err != nil {
		return nil, err
	}
	subjects, err := f.subjects(false)
	switch {
	case err != nil:
		return nil, err
	case len(subjects) > 1 || f.csv && f.json:
		return nil, errors.New("give at most one of --pipeline and --recipe, and one of --csv and --json")
	case toolchain.ByFlags(f.compiler):
		return nil, errors.New("features are those of LLVM's IR, so they do not go with --compiler")
	case len(subjects) == 0:
		r, _ := recipe.FromText("", f.level, false)
		subjects = []subject{{recipe: r}}
	}
	f.config.NoRun, f.config.Function = true, ""
	e, recipes, err := f.open(cmd.Context(), subjects)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	texts, err := e.Optimised(cmd.Context(), recipes[0])
	return features.NewExtractor().Read(texts...), failed(err)
}

func (f *featuresFlags) print(rows []featureRow) (err error) {
	table := [][]string{append([]string{"function"}, features.Names()...)}
	for i := 0; i < len(rows) && err == nil; i++ {
		row, cells := rows[i], []string{output.Inert(rows[i].Function)}
		row.Features = map[string]float64{}
		for j, value := range row.vector {
			row.Features[features.All[j].Name], cells = value, append(cells, strconv.FormatFloat(value, 'f', -1, 64))
		}
		switch table = append(table, cells); {
		case f.json:
			err = printJSON(row)
		case !f.csv:
			if f.byFunction {
				fmt.Printf("%s%s:\n", strings.Repeat("\n", min(i, 1)), row.Function)
			}
			err = printFeatures(func(j int) string { return fmt.Sprintf("%.10g", row.vector[j]) })
		}
	}
	if f.csv {
		_, err = os.Stdout.Write(output.CSV(table))
	}
	return err
}

func printFeatures(beside func(i int) string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for i, feature := range features.All {
		fmt.Fprintf(table, "%s\t%s\n", feature.Name, beside(i))
	}
	return table.Flush()
}
