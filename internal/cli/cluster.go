package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/cluster"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/study"
)

// clusterFlags have other machines do a command's jobs.
type clusterFlags struct{ url, listen, key string }

func (c *clusterFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.listen, "listen", "", "have workers do the jobs, and start a server for them at this `address`, such as :4222")
	c.registerAccess(cmd, "have workers do the jobs, through the NATS server at this `URL`")
}

func (c *clusterFlags) registerAccess(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&c.url, "cluster", "", usage)
	cmd.Flags().StringVar(&c.key, "key", "", "the `file` with the cluster's secret, which --listen makes (default ~/.config/passtune/cluster.key)")
}

func (c *clusterFlags) isUsed() bool { return c.url+c.listen != "" }

func evalsOf(programs []study.Program) (configs []*eval.Config) {
	for i := range programs {
		configs = append(configs, &programs[i].Config.Eval)
	}
	return configs
}

// join gives programs the cluster, if the user has asked for one. The caller must call leave.
func (c *clusterFlags) join(ctx context.Context, programs ...*eval.Config) (leave func(), err error) {
	if !c.isUsed() {
		return func() {}, nil
	} else if err := c.check(); err != nil {
		return nil, err
	}
	link, err := c.connect(ctx)
	if err != nil {
		return nil, failed(err)
	}
	coordinator, err := cluster.NewCoordinator(ctx, link, version())
	if err != nil {
		link.Close()
		return nil, failed(err)
	}
	for _, p := range programs {
		p.Cluster = coordinator
	}
	return coordinator.Close, nil
}

func (c *clusterFlags) check() (err error) {
	switch _, _, malformed := net.SplitHostPort(c.listen); {
	case c.url != "" && c.listen != "":
		return errors.New("--listen starts a server, and --cluster uses one that is running; give one of them")
	case c.url != "":
		_, err = cluster.CheckURL(c.url)
	case malformed != nil:
		return errors.New("--listen takes HOST:PORT, or :PORT for all of this machine's addresses")
	}
	return err
}

func (c *clusterFlags) connect(ctx context.Context) (_ *cluster.Link, err error) {
	if c.listen == "" {
		return cluster.Connect(ctx, cluster.Access{URL: c.url, Key: c.key, Say: say})
	}
	key, more := c.key, " --key "+proc.Quote(c.key)
	if key == "" {
		if key, err = cluster.DefaultKey(); err != nil {
			return nil, err
		}
		more = ""
	}
	link, url, err := cluster.Listen(ctx, c.listen, key, say)
	if err == nil {
		fmt.Fprintf(os.Stderr, "Copy the secret %s to the same place on each other machine. Run this there, and here to use these cores too:\n  passtune worker --cluster %s%s\n", key, proc.Quote(url), more)
	}
	return link, err
}
