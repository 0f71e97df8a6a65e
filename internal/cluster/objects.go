package cluster

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The server forgets objects and abandoned jobs after this time. A coordinator sends what it still needs
// again after half of it.
const keptFor = 48 * time.Hour

func hashOf(content io.Reader) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, content)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// put stores content under its hash, unless the server has it.
func (l *Link) put(ctx context.Context, hash string, content io.Reader) error {
	store, err := l.js.ObjectStore(ctx, bucketName)
	if err != nil {
		return err
	}
	info, err := store.GetInfo(ctx, hash)
	if errors.Is(err, jetstream.ErrObjectNotFound) || err == nil && time.Since(info.ModTime) > keptFor/2 {
		_, err = store.Put(ctx, jetstream.ObjectMeta{Name: hash}, content)
	}
	return err
}

func (l *Link) putBytes(ctx context.Context, data []byte) (string, error) {
	hash, _ := hashOf(bytes.NewReader(data))
	return hash, l.put(ctx, hash, bytes.NewReader(data))
}

// get copies an object. With an error, what it has written is not to be trusted.
func (l *Link) get(ctx context.Context, hash string, to io.Writer) error {
	store, err := l.js.ObjectStore(ctx, bucketName)
	if err != nil {
		return err
	}
	// The library would give a whole object five seconds. Its reader heeds only the deadline, so it has a goroutine.
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	object, err := store.Get(ctx, hash)
	if err != nil {
		return err
	}
	from, pipe := io.Pipe()
	defer from.Close()
	go func() {
		_, err := io.Copy(pipe, object)
		_ = pipe.CloseWithError(errors.Join(err, object.Close()))
	}()
	stalled := time.AfterFunc(coordinatorSilence, cancel)
	defer stalled.Stop()
	context.AfterFunc(ctx, func() { _ = pipe.CloseWithError(errors.New("the download has stopped")) })
	got, err := hashOf(io.TeeReader(from, io.MultiWriter(to, watchdog{stalled})))
	if err == nil && got != hash {
		err = fmt.Errorf("the server's object %.12s is damaged", hash)
	}
	return err
}

// watchdog puts off a timer for as long as it is written to.
type watchdog struct{ *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.Reset(coordinatorSilence)
	return len(p), nil
}

func (l *Link) getBytes(ctx context.Context, hash string) ([]byte, error) {
	var data bytes.Buffer
	err := l.get(ctx, hash, &data)
	return data.Bytes(), err
}
