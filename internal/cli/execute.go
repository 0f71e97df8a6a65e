package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/launch"
	"github.com/passtune/passtune/internal/plugin"
	"github.com/passtune/passtune/internal/workload"
)

const executeName = "execute-by-script"

// executeCommand stands for {program} in the sandbox, when the target is a script.
func executeCommand() *cobra.Command {
	return &cobra.Command{
		Use: executeName + " SCRIPT IMAGE REPORT [ARGUMENT...]", Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := plugin.LoadTarget(cmd.Context(), args[0])
			status := 0
			if err == nil {
				status, err = t.Execute(cmd.Context(), args[1], args[2], args[3:], os.Stdout)
			}
			if err != nil {
				fmt.Fprintln(os.Stderr, err)
				status = workload.LaunchFailed
			}
			return launch.Status(status)
		},
	}
}
