package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Access says how to reach a server.
type Access struct {
	URL string // or several, with commas
	Key string // the key's path; "" for the user's own, unless the environment has credentials
	// Patient says to wait for a server that is not there yet.
	Patient bool
	Say     func(news string)
}

// Link is a connection to a server. It connects again for as long as it takes.
type Link struct {
	conn *nats.Conn
	js   jetstream.JetStream
	say  func(string)
	// ended has the cause, once the link is of no more use.
	ended context.Context
	end   context.CancelCauseFunc
	back  chan struct{} // gets a value after each outage
	stop  func()        // ends the embedded server, if there is one
}

const variablePrefix = "PASSTUNE_NATS_"

// secrets takes the credentials out of the environment, which compilers and workloads inherit.
var secrets = sync.OnceValue(func() map[string]string {
	values := map[string]string{}
	for _, name := range []string{"USER", "PASSWORD", "TOKEN", "CREDS", "CA"} {
		values[name] = os.Getenv(variablePrefix + name)
		_ = os.Unsetenv(variablePrefix + name)
	}
	return values
})

// HideSecrets does that before anything is started.
func HideSecrets() { secrets() }

const howToLogIn = "For a server that --listen has started, copy its key here and name that with --key. For another, set " +
	variablePrefix + "USER and " + variablePrefix + "PASSWORD, " + variablePrefix + "TOKEN or " + variablePrefix + "CREDS."

// CheckURL refuses what is no list of servers, and reports whether all are on this machine.
func CheckURL(list string) (loopback bool, err error) {
	if strings.Contains(list, "@") {
		return false, errors.New("--cluster: other users can read a command line, so the URL must hold no credentials.\n" + howToLogIn)
	}
	loopback = true
	for text := range strings.SplitSeq(list, ",") {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || u.Scheme != "nats" && u.Scheme != "tls" {
			return false, fmt.Errorf("--cluster %s: write nats://HOST:PORT or tls://HOST:PORT", list)
		}
		loopback = loopback && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
	}
	return loopback, nil
}

// options returns those of a stranger, and those that log in.
func (a Access) options() (anonymous, credentials []nats.Option, err error) {
	loopback, err := CheckURL(a.URL)
	if err != nil {
		return nil, nil, err
	}
	switch s := secrets(); {
	case a.Key != "":
	case s["CREDS"] != "":
		credentials = append(credentials, nats.UserCredentials(s["CREDS"]))
	case s["TOKEN"] != "":
		credentials = append(credentials, nats.Token(s["TOKEN"]))
	case s["USER"] != "":
		credentials = append(credentials, nats.UserInfo(s["USER"], s["PASSWORD"]))
	}
	switch ca := secrets()["CA"]; {
	case credentials == nil:
		return a.keyOptions()
	case ca != "":
		return []nats.Option{nats.Secure(), nats.RootCAs(ca)}, credentials, nil
	case loopback: // the others of its cluster may not be
		return []nats.Option{nats.IgnoreDiscoveredServers()}, credentials, nil
	}
	return []nats.Option{nats.Secure()}, credentials, nil
}

func (a Access) keyOptions() (anonymous, credentials []nats.Option, err error) {
	if a.Key == "" {
		if a.Key, err = DefaultKey(); err != nil {
			return nil, nil, err
		}
	}
	own, err := readKey(a.Key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("a cluster always needs credentials, and there is no %s.\n%s", a.Key, howToLogIn)
	} else if err != nil {
		return nil, nil, err
	}
	stranger := own.Clone()
	stranger.Certificates = nil
	return []nats.Option{nats.Secure(stranger)}, []nats.Option{nats.Secure(own)}, nil
}

// Connect logs in. The caller must Close the link.
func Connect(ctx context.Context, a Access) (l *Link, err error) {
	anonymous, credentials, err := a.options()
	if err != nil {
		return nil, err
	}
	l = &Link{say: a.Say, back: make(chan struct{}, 1)}
	l.ended, l.end = context.WithCancelCause(context.Background())
	options := append(append(l.handlers(a.URL, anonymous), anonymous...), credentials...)
	l.conn, err = nats.Connect(a.URL, options...)
	if a.Patient && isAway(err) {
		l.say("waiting for the server at " + a.URL)
		for isAway(err) && pause(ctx) {
			l.conn, err = nats.Connect(a.URL, options...)
		}
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), explain(a.URL, err))
	}
	if err = refuseOpen(a.URL, anonymous); err == nil {
		l.js, err = jetstream.New(l.conn)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Link) handlers(address string, anonymous []nats.Option) []nats.Option {
	return []nats.Option{
		nats.Name("passtune"), nats.MaxReconnects(-1), nats.ReconnectWait(callEvery), nats.ReconnectJitter(callEvery/4, callEvery/4),
		nats.PingInterval(5 * time.Second), nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { l.say("waiting for the server, which has gone") }),
		nats.ReconnectHandler(func(*nats.Conn) {
			if err := refuseOpen(address, anonymous); err != nil {
				l.end(err)
				return
			}
			l.say("the server is back")
			signal(l.back)
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) {
				l.end(explain(address, err))
			}
		}),
		nats.ClosedHandler(func(c *nats.Conn) { l.end(explain(address, cmp.Or(c.LastError(), nats.ErrConnectionClosed))) }),
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// refuseOpen tries the door without credentials.
func refuseOpen(address string, anonymous []nats.Option) error {
	stranger, err := nats.Connect(address, anonymous...)
	if err != nil {
		return nil
	}
	stranger.Close()
	return fmt.Errorf("the server at %s lets anyone in, who could then run code on the workers; give it an authorization block", address)
}

// isAway reports whether the server may be starting or stopping. One that refuses says so.
func isAway(err error) bool {
	op, _ := errors.AsType[*net.OpError](err)
	return errors.Is(err, nats.ErrNoServers) || op != nil && op.Op != "remote error" || errors.Is(err, io.EOF)
}

func explain(address string, err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isAway(err):
		return fmt.Errorf("no server answers at %s", address)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return fmt.Errorf("the server at %s has no TLS, which a key needs, as does all traffic beyond loopback.\n%s", address, howToLogIn)
	case untrusted:
		return fmt.Errorf("the server at %s has another key, or a certificate that %sCA does not vouch for (%w).\n%s", address, variablePrefix, err, howToLogIn)
	}
	return fmt.Errorf("the server at %s: %w", address, err)
}

// within returns a context that also ends with the link, and then has its cause.
func (l *Link) within(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(l.ended, func() { cancel(context.Cause(l.ended)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// Close sends what is left to send, and ends the link and any embedded server.
func (l *Link) Close() {
	if l.conn.IsConnected() {
		_ = l.conn.FlushTimeout(time.Second)
	}
	l.conn.Close()
	if l.end(nats.ErrConnectionClosed); l.stop != nil {
		l.stop()
	}
}
