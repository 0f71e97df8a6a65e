package store

import (
	"bytes"
	"compress/flate"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// Study is one study's part of the record.
type Study struct {
	store      *Store
	id         int64
	dictionary []byte
	packer     *flate.Writer
	unsaved    []Evaluation
	saved      time.Time
}

// Study returns the study under key. If there is none it makes one, with setup
// and with the text of a recipe that those to come will resemble.
func (s *Store) Study(key string, setup any, dictionary []byte) (*Study, error) {
	text, err := json.Marshal(setup)
	if err != nil {
		return nil, err
	}
	study := &Study{store: s}
	_, err = s.db.Exec("INSERT OR IGNORE INTO studies (key, setup, dictionary) VALUES (?, ?, ?)", key, string(text), dictionary)
	if err == nil {
		err = s.db.QueryRow("SELECT id, dictionary FROM studies WHERE key = ?", key).Scan(&study.id, &study.dictionary)
	}
	if err == nil {
		study.packer, err = flate.NewWriterDict(io.Discard, flate.DefaultCompression, study.dictionary)
	}
	return study, s.explain(err)
}

// Evaluation is a candidate and what became of it.
type Evaluation struct {
	Number  int
	Spent   float64
	Seconds float64
	Recipe  []byte // as recipe.toml
	eval.Result
}

// saveInterval is the most work that kill -9 can undo.
const saveInterval = 250 * time.Millisecond

// Add records an evaluation, at once if it is urgent and else soon.
func (s *Study) Add(e Evaluation, urgent bool) error {
	s.unsaved = append(s.unsaved, e)
	if !urgent && time.Since(s.saved) < saveInterval {
		return nil
	}
	return s.Save()
}

// Save commits what Add has held back.
func (s *Study) Save() error {
	tx, err := s.store.db.Begin()
	if err != nil {
		return s.store.explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	for _, e := range s.unsaved {
		if err := s.insert(tx, e); err != nil {
			return s.store.explain(err)
		}
	}
	if err := tx.Commit(); err != nil {
		return s.store.explain(err)
	}
	s.unsaved, s.saved = nil, time.Now()
	return nil
}

// functionMark starts the keys, among the metrics, of the sizes of functions.
const functionMark = "@"

func (s *Study) insert(tx *sql.Tx, e Evaluation) error {
	var packed bytes.Buffer
	s.packer.Reset(&packed)
	_, err := s.packer.Write(e.Recipe)
	values := maps.Clone(e.Values)
	for name, size := range e.Functions {
		values[functionMark+name] = size
	}
	metrics, metricsErr := json.Marshal(values)
	if err := errors.Join(err, metricsErr, s.packer.Close()); err != nil {
		return err
	}
	detail := ""
	if e.Failure != nil {
		detail = e.Failure.Detail
	}
	_, err = tx.Exec("INSERT INTO evaluations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		s.id, e.Number, e.Spent, e.Seconds, e.Status(), detail, e.Object, string(metrics), e.Score.Excess, e.Score.Cost, e.Complete, packed.Bytes())
	return err
}

// Evaluations returns up to limit of the study's evaluations, from a number on.
func (s *Study) Evaluations(from, limit int) ([]Evaluation, error) {
	rows, err := s.store.db.Query(`SELECT number, spent, seconds, status, detail, object, metrics, excess, cost, complete, recipe
		FROM evaluations WHERE study = ? AND number >= ? ORDER BY number LIMIT ?`, s.id, from, limit)
	if err != nil {
		return nil, s.store.explain(err)
	}
	defer rows.Close()
	var all []Evaluation
	unpacker := flate.NewReader(nil)
	for rows.Next() {
		var e Evaluation
		var f failure.Failure
		var metrics, packed []byte
		err := rows.Scan(&e.Number, &e.Spent, &e.Seconds, &f.Class, &f.Detail, &e.Object, &metrics, &e.Score.Excess, &e.Score.Cost, &e.Complete, &packed)
		if err == nil {
			err = json.Unmarshal(metrics, &e.Values)
		}
		if err == nil {
			err = unpacker.(flate.Resetter).Reset(bytes.NewReader(packed), s.dictionary)
		}
		if err == nil {
			e.Recipe, err = io.ReadAll(unpacker)
		}
		if err != nil {
			return nil, s.store.explain(err)
		}
		for key, size := range e.Values {
			if name, ok := strings.CutPrefix(key, functionMark); ok {
				if delete(e.Values, key); e.Functions == nil {
					e.Functions = metric.Values{}
				}
				e.Functions[name] = size
			}
		}
		if f.Class != eval.OK {
			e.Failure = &f
		}
		all = append(all, e)
	}
	return all, s.store.explain(rows.Err())
}

// Candidate is a recipe with its result.
type Candidate struct {
	Recipe recipe.Recipe `json:"recipe"`
	eval.Result
}

// SetCleaned records the outcome of cleaning.
func (s *Study) SetCleaned(c Candidate) error {
	text, err := json.Marshal(c)
	if err == nil {
		_, err = s.store.db.Exec("UPDATE studies SET cleaned = ? WHERE id = ?", string(text), s.id)
	}
	return s.store.explain(err)
}

// Cleaned returns what SetCleaned last recorded, or nil.
func (s *Study) Cleaned() (c *Candidate, err error) {
	var text []byte
	if err = s.store.db.QueryRow("SELECT coalesce(cleaned, 'null') FROM studies WHERE id = ?", s.id).Scan(&text); err == nil {
		err = json.Unmarshal(text, &c)
	}
	return c, s.store.explain(err)
}
