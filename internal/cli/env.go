package cli

import (
	"context"
	"errors"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/environment"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/toolchain"
)

// actionFlags say what an agent may do.
type actionFlags struct {
	groups string
	steps  int
}

func (a *actionFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.groups, "actions", knowledge.ROICF, "the `groups` of passes that are the actions: roicf, passes for each pass alone, kmeans, micomp, reducer or a file")
	cmd.Flags().IntVar(&a.steps, "max-steps", knowledge.ROICFSteps, "the `number` of actions that ends an episode, if STOP has not")
}

func (a *actionFlags) config(l *library, objective metric.Objective) (environment.Config, error) {
	if a.steps < 1 {
		return environment.Config{}, errors.New("--max-steps must be 1 or more")
	}
	groups, err := l.Groups(a.groups, 0)
	return environment.Config{Objective: objective, Groups: groups, Steps: a.steps}, err
}

type envFlags struct {
	programFlags
	actionFlags
	noHistory bool
}

func envCommand() *cobra.Command {
	var v envFlags
	cmd := &cobra.Command{
		Use:   "env [flags] FILE... [-- CLANG-FLAGS]",
		Short: "Serve an agent's environment as JSON lines",
		Long: "Let an agent apply passes one step at a time, see the features of the IR, and get the gain as its reward.\n" +
			`Each line of standard input is {"op": "reset"} or {"op": "step", "action": 0}, and gets a line in answer.`,
		Example: "  passtune env --objective size --no-run --actions passes --max-steps 45 parser.c",
		RunE:    v.run,
	}
	v.actionFlags.register(cmd)
	cmd.Flags().BoolVar(&v.noHistory, "no-history", false, "do every step anew, also one that has been done before")
	v.programFlags.register(cmd)
	return cmd
}

func (v *envFlags) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	objectives, err := v.complete(cmd, args)
	if err != nil {
		return err
	} else if len(objectives) > 1 || toolchain.ByFlags(v.compiler) || v.programFlags.config.Program.IsProject() {
		return errors.New("env takes one objective, and files for clang")
	}
	if err := v.completeFor(ctx, metric.Goal{Objective: objectives[0]}); err != nil {
		return err
	}
	l, err := openLibrary(ctx, v.llvm)
	if err != nil {
		return err
	}
	config, err := v.actionFlags.config(l, objectives[0])
	if config.Forgetful = v.noHistory; err != nil {
		return err
	}
	v.programFlags.config.Jobs = 1 // so that one worker keeps the module in memory
	e, _, err := v.open(ctx, nil)
	if err != nil {
		return err
	}
	defer e.Close()
	world, err := environment.Open(ctx, e, config)
	if err != nil {
		return failed(err)
	}
	defer world.Close()
	return failed(serve(ctx, world))
}

// serve works off the main thread, to which every wait would be a costly switch. Ctrl-C does not wait for a line.
func serve(ctx context.Context, world *environment.Environment) error {
	debug.SetGCPercent(400)
	done := make(chan error, 1)
	go func() { done <- world.Serve(ctx, os.Stdin, os.Stdout) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
