package learn

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/output"
)

const journalFile = "readings.jsonl"

// journal keeps every measurement. Learning is the same for the same measurements, so it resumes by
// starting again. It is safe for concurrent use.
type journal struct {
	sync.Mutex
	file     *os.File
	readings map[string]eval.Reading
	err      error
}

type entry struct {
	Key string `json:"key"`
	eval.Reading
}

func openJournal(folder *output.Folder) (j *journal, err error) {
	j = &journal{readings: map[string]eval.Reading{}}
	if j.file, err = os.OpenFile(filepath.Join(folder.Path, journalFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(j.file)
	whole := bytes.LastIndexByte(text, '\n') + 1 // kill -9 may have cut the last line
	for line := range bytes.Lines(text[:whole]) {
		if e := (entry{}); json.Unmarshal(line, &e) == nil {
			j.readings[e.Key] = e.Reading
		}
	}
	if err = errors.Join(err, j.file.Truncate(int64(whole))); err != nil {
		_ = j.file.Close()
	}
	return j, err
}

// Get is part of environment.Readings.
func (j *journal) Get(key string) (eval.Reading, bool) {
	j.Lock()
	defer j.Unlock()
	reading, ok := j.readings[key]
	return reading, ok
}

// Put is part of environment.Readings. A fault in writing is reported by close.
func (j *journal) Put(key string, reading eval.Reading) {
	j.Lock()
	defer j.Unlock()
	if j.readings[key] = reading; j.err == nil {
		j.err = json.NewEncoder(j.file).Encode(entry{key, reading})
	}
}

func (j *journal) close() error {
	if len(j.readings) == 0 && isAlone(j.file.Name()) {
		defer os.Remove(j.file.Name())
	}
	return errors.Join(j.err, j.file.Close())
}

func isAlone(path string) bool {
	entries, _ := os.ReadDir(filepath.Dir(path))
	return len(entries) == 1
}
