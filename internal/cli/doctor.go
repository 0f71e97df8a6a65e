package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/doctor"
)

func doctorCommand() *cobra.Command {
	var llvm string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show what is installed, what works here, and how to add what is missing",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := applyConfig(cmd); err != nil {
				return err
			}
			report := doctor.Examine(cmd.Context(), llvm)
			if asJSON {
				if err := printJSON(report); err != nil {
					return failed(err)
				}
			} else {
				for _, c := range report.Checks {
					text := strings.TrimSpace(c.Detail + "\n" + c.Fix)
					fmt.Printf("%-8s %-9s %s\n", c.Status, c.Name, strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", 19)))
				}
			}
			if !report.Ready {
				return failed(errors.New("this machine cannot tune programs yet"))
			}
			return nil
		},
	}
	registerLLVM(cmd, &llvm)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}
