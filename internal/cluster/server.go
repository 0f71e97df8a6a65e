package cluster

import (
	"cmp"
	"context"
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
	wanted, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, "", fmt.Errorf("--listen: %w", err)
	}
	host, _, _ := net.SplitHostPort(address)
	port, stop, err := start(&server.Options{
		Host: host, Port: cmp.Or(wanted.Port, server.RANDOM_PORT), TLSConfig: secure, TLSVerify: true, TLSTimeout: 10, JetStream: true, NoSigs: true,
	})
	if err != nil {
		return nil, "", fmt.Errorf("--listen: %w", err)
	}
	own, public := host, host
	if host == "" || wanted.IP.IsUnspecified() {
		own = "127.0.0.1"
		public, err = os.Hostname()
	}
	urlOf := func(host string) string { return "tls://" + net.JoinHostPort(host, strconv.Itoa(port)) }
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

func start(options *server.Options) (port int, stop func(), err error) {
	scratch, err := proc.NewScratch()
	if err != nil {
		return 0, nil, err
	}
	options.StoreDir = scratch.Dir
	s, err := server.NewServer(options)
	if err != nil {
		scratch.Close()
		return 0, nil, err
	}
	stop = func() {
		s.Shutdown()
		s.WaitForShutdown()
		scratch.Close()
	}
	log := lastWords(make(chan error, 1))
	s.SetLogger(log, false, false)
	for s.Start(); !s.ReadyForConnections(50 * time.Millisecond); {
		if len(log) > 0 {
			stop()
			return 0, nil, <-log
		}
	}
	return s.Addr().(*net.TCPAddr).Port, stop, nil
}

// lastWords is a log that keeps only why the server cannot run, which it tells nobody else.
type lastWords chan error

func (l lastWords) Fatalf(format string, args ...any) {
	select {
	case l <- fmt.Errorf(format, args...):
	default:
	}
}

func (lastWords) Errorf(string, ...any)  {}
func (lastWords) Warnf(string, ...any)   {}
func (lastWords) Noticef(string, ...any) {}
func (lastWords) Debugf(string, ...any)  {}
func (lastWords) Tracef(string, ...any)  {}
