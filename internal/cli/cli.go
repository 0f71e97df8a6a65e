// Package cli is the command line: flags in, text out. Each command has a file.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/passtune/passtune/internal/cluster"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/launch"
	"github.com/passtune/passtune/internal/output"
)

// Exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// jobError marks an error from doing the job. All others are wrong usage.
type jobError struct{ error }

func (e jobError) Unwrap() error { return e.error }

func failed(err error) error {
	if err == nil {
		return nil
	}
	return jobError{err}
}

// Root returns the command with all those under it.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "passtune",
		Short:         "Find the LLVM recipe that makes one program smallest, fastest, most frugal or most resilient",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		tuneCommand(), ccCommand(), verifyCommand(), measureCommand(), injectCommand(), enumerateCommand(), explainCommand(), reportCommand(),
		compareCommand(), graphCommand(), learnCommand(), featuresCommand(), envCommand(), workerCommand(), doctorCommand(), executeCommand(),
	)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown shorthand flag") {
			return fmt.Errorf("%w; flags for clang go last, after --", err)
		}
		return err
	})
	return root
}

// Main runs passtune and returns its exit status.
func Main(args []string) int {
	if eval.ServeHelper() || cluster.ServeGuest(openGuest) {
		return exitDone
	}
	cluster.HideSecrets()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends passtune at once

	root := Root()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	_, ofJob := errors.AsType[jobError](err)
	status, ofCompiler := errors.AsType[launch.Status](err)
	switch {
	case err == nil:
		return exitDone
	case ofCompiler:
		return int(status)
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "passtune: interrupted"+command.Annotations[onInterrupt])
		return exitInterrupted
	case ofJob:
		fmt.Fprintln(os.Stderr, "passtune:", err)
		return exitFailed
	}
	fmt.Fprintf(os.Stderr, "passtune: %v\nSee '%s --help'.\n", err, command.CommandPath())
	return exitUsage
}

// onInterrupt is the annotation that holds what a command adds to "interrupted".
const onInterrupt = "on-interrupt"

// printJSON prints a value on one line.
func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printIndented prints a result as its file holds it.
func printIndented(value any) error {
	text, err := output.JSON(value)
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}

// showOnly hides the other flags, which may stand in the configuration for other commands.
func showOnly(cmd *cobra.Command, names ...string) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) { f.Hidden = !slices.Contains(names, f.Name) })
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
