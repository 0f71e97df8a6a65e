package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/cluster"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/toolchain"
)

func workerCommand() *cobra.Command {
	var c clusterFlags
	settings := cluster.Settings{Version: version()}
	cmd := &cobra.Command{
		Use:   "worker --cluster URL",
		Short: "Do the jobs of commands on other machines",
		Long: "Build and run candidates for tune, inject, compare and learn, which have been given --listen or --cluster.\n" +
			"A worker needs their LLVM and none of their files. It serves one command after another until it is stopped.",
		Example: "  passtune worker --cluster tls://build1:4222",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return work(cmd.Context(), c, settings) },
	}
	cmd.Flags().SortFlags = false
	c.registerAccess(cmd, "the `URL` of the NATS server, as --listen prints it")
	cmd.Flags().IntVar(&settings.Cores, "jobs", runtime.GOMAXPROCS(0), "the `number` of cores to use")
	registerLLVM(cmd, &settings.LLVM)
	cmd.Flags().Lookup("llvm").Usage = "the LLVM to use: a `version` or a path; without it $PASSTUNE_LLVM, or the coordinator's version"
	return cmd
}

func work(ctx context.Context, c clusterFlags, settings cluster.Settings) error {
	if c.url == "" {
		return errors.New("name the server with --cluster URL")
	} else if err := cmp.Or(c.check(), checkJobs(settings.Cores)); err != nil {
		return err
	}
	if settings.LLVM != "" {
		tc, err := toolchain.Find(ctx, settings.LLVM)
		if err != nil {
			return failed(err)
		}
		settings.LLVM = tc.Bin
	}
	link, err := cluster.Connect(ctx, cluster.Access{URL: c.url, Key: c.key, Patient: true, Say: say})
	if err == nil {
		defer link.Close()
		err = cluster.Work(ctx, link, settings)
	}
	if ctx.Err() != nil { // that is how a worker is meant to end
		return nil
	}
	return failed(err)
}

// openGuest reads a coordinator's arguments as it has done, but for this machine's LLVM and cores.
func openGuest(ctx context.Context, o cluster.Opening) (cluster.Handler, error) {
	var parcel eval.Parcel
	p, cmd := programFlags{recorded: true}, &cobra.Command{}
	p.register(cmd)
	cmd.SetContext(ctx)
	if err := json.Unmarshal(o.Description, &parcel); err != nil {
		return nil, err
	} else if err := cmd.ParseFlags(parcel.Line); err != nil {
		return nil, err
	}
	p.llvm, p.config.Jobs = cmp.Or(o.LLVM, parcel.Version), o.Cores
	if _, err := p.complete(cmd, cmd.Flags().Args()); err != nil {
		return nil, err
	}
	for _, m := range parcel.Metrics {
		if err := p.connect(ctx, m); err != nil {
			return nil, err
		}
	}
	tc, err := toolchain.Find(ctx, p.llvm)
	if err != nil {
		return nil, fmt.Errorf("it lacks the coordinator's compiler: %w", err)
	}
	guest, err := eval.OpenGuest(ctx, tc, p.config, parcel)
	if err != nil {
		return nil, err
	}
	return guest.Do, nil
}
