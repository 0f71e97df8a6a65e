package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/passtune/passtune/internal/proc"
)

// Listen starts a server in this process, and returns a link to it and the URL for workers. It makes the key
// if there is none. The server keeps nothing once it ends, since a study resumes from its own record.
func Listen(ctx context.Context, address, key string, say func(string)) (l *Link, url string, err error) {
	if err := makeKey(key); err != nil {
		return nil, "", fmt.Errorf("cannot write the cluster's key: %w; choose its place with --key", err)
	}
	secure, err := readKey(key)
	if err != nil {
		return nil, "", err
	}
	// The server would tell only its log why it cannot listen.
	trial, err := net.Listen("tcp", address)
	if err != nil {
		return nil, "", fmt.Errorf("--listen: %w", err)
	}
	at := trial.Addr().(*net.TCPAddr)
	scratch, err := proc.NewScratch()
	if err = errors.Join(err, trial.Close()); err != nil {
		return nil, "", err
	}
	s, err := server.NewServer(&server.Options{
		Host: at.IP.String(), Port: at.Port, TLSConfig: secure, TLSVerify: true, TLSTimeout: 10,
		JetStream: true, StoreDir: scratch.Dir, NoLog: true, NoSigs: true,
	})
	if err != nil {
		scratch.Close()
		return nil, "", err
	}
	stop := func() {
		s.Shutdown()
		s.WaitForShutdown()
		scratch.Close()
	}
	own, public := at.IP.String(), at.IP.String()
	if host, _, _ := net.SplitHostPort(address); at.IP.IsUnspecified() {
		own = "127.0.0.1"
		public, err = os.Hostname()
	} else if net.ParseIP(host) == nil {
		public = host
	}
	urlOf := func(host string) string { return "tls://" + net.JoinHostPort(host, strconv.Itoa(at.Port)) }
	if s.Start(); err == nil && !s.ReadyForConnections(20*time.Second) {
		err = fmt.Errorf("--listen: the server does not start at %s", at)
	}
	if err == nil {
		l, err = Connect(ctx, Access{URL: urlOf(own), Key: key, Say: say})
	}
	if err != nil {
		stop()
		return nil, "", err
	}
	l.stop = stop
	return l, urlOf(public), nil
}
