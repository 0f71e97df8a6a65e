package campaign

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/passtune/passtune/internal/fault"
)

// journal holds a campaign's records until it has ended, so that the same command resumes it.
type journal struct {
	file     *os.File
	lines    *bufio.Reader // nil once there is no more to replay
	read     int64         // bytes
	replayed int
	obsolete bool // the folder has the whole result
}

func openJournal(folder, identity string) (*journal, error) {
	file, err := os.OpenFile(filepath.Join(folder, fmt.Sprintf("%s.%.12s.journal", RecordFile, identity)), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, fmt.Errorf("the output folder: %w; choose another with --out", err)
	}
	if errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return nil, errors.Join(fmt.Errorf("another passtune is running this campaign in %s", folder), file.Close())
	}
	return &journal{file: file, lines: bufio.NewReader(file)}, nil
}

// inject gives emit a campaign's records: those that it has, and then those from run.
func (j *journal) inject(c fault.Campaign, run func(fault.Campaign, func(fault.Record) error) error, emit func(fault.Record) error) error {
	for j.lines != nil && c.From <= c.To {
		var r fault.Record
		line, err := j.lines.ReadBytes('\n')
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case err != nil || json.Unmarshal(line, &r) != nil || r.ID != c.From: // kill -9 may have cut it
			j.lines, err = nil, j.file.Truncate(j.read)
		default:
			j.read, j.replayed, c.From = j.read+int64(len(line)), j.replayed+1, c.From+1
			c.Done()
			err = emit(r)
		}
		if err != nil {
			return err
		}
	}
	return run(c, func(r fault.Record) error { return errors.Join(json.NewEncoder(j.file).Encode(r), emit(r)) })
}

func (j *journal) close() {
	if info, err := j.file.Stat(); j.obsolete || err == nil && info.Size() == 0 {
		_ = os.Remove(j.file.Name())
	}
	_ = j.file.Close()
}
