package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/report"
)

func reportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "report [flags] [DIR]",
		Short: "Write an output folder's page again, or print it as Markdown, or every evaluation as CSV or JSON lines",
		Long:  "Tell what tune, inject, enumerate or compare have left in a folder, by default " + defaultOut + ".\nIt needs neither the sources nor LLVM.",
		Example: "  passtune report passtune-out\n  passtune report --format markdown passtune-out > summary.md\n" +
			"  passtune report --format csv passtune-out > evaluations.csv",
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			switch folder := append(args, defaultOut)[0]; format {
			case "html":
				path, err := report.Write(folder)
				if err == nil {
					_, err = fmt.Println("Wrote", path)
				}
				return failed(err)
			case "markdown", "md":
				r, err := report.Read(folder)
				if err == nil {
					_, err = fmt.Print(r.Markdown())
				}
				return failed(err)
			case "csv", "jsonl":
				return failed(report.Export(os.Stdout, folder, format == "csv"))
			}
			return fmt.Errorf("--format %s: use html, markdown, csv or jsonl", format)
		},
	}
	cmd.Flags().StringVar(&format, "format", "html", "`what` to make: html, written into the folder; or markdown, csv or jsonl, printed")
	return cmd
}

// writeReport writes a folder's page after a command. That has done its job even if this fails.
func writeReport(folder string) {
	if _, err := report.Write(folder); err != nil {
		printNotes(os.Stderr, []string{"there is no new report: " + err.Error()})
	}
}
