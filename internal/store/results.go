package store

import (
	"database/sql"
	"encoding/json"
	"errors"
)

const resultsSchema = `
CREATE TABLE IF NOT EXISTS results (
  key    TEXT NOT NULL UNIQUE, -- of the study. The row with the highest rowid is of the folder's files
  result TEXT NOT NULL         -- JSON: result.json, the recipe, and how the program was given
);`

// SetResult records what a study has delivered.
func (s *Store) SetResult(key string, result any) error {
	text, err := json.Marshal(result)
	if err == nil {
		_, err = s.db.Exec("INSERT OR REPLACE INTO results (rowid, key, result) VALUES ((SELECT coalesce(max(rowid), 0) + 1 FROM results), ?, ?)", key, string(text))
	}
	return s.explain(err)
}

// Result fills result with what was last delivered, and reports whether anything was.
func (s *Store) Result(result any) (bool, error) {
	var text []byte
	err := s.db.QueryRow("SELECT result FROM results ORDER BY rowid DESC LIMIT 1").Scan(&text)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	} else if err == nil {
		err = json.Unmarshal(text, result)
	}
	return true, s.explain(err)
}

func (s *Store) texts(query string) (all []string, err error) {
	rows, err := s.db.Query(query)
	if err != nil {
		return nil, s.explain(err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		all = append(all, "")
		err = rows.Scan(&all[len(all)-1])
	}
	return all, s.explain(errors.Join(err, rows.Err()))
}

// Keys returns those of the studies, the oldest first.
func (s *Store) Keys() ([]string, error) { return s.texts("SELECT key FROM studies ORDER BY id") }

// Metrics returns the names that evaluations have values for, without those of functions and loops.
func (s *Store) Metrics() ([]string, error) {
	return s.texts(`SELECT DISTINCT key FROM evaluations, json_each(metrics) WHERE key NOT LIKE '@%' AND key NOT LIKE '%:%' ORDER BY key`)
}

// Existing returns the study under key, for reading, or nil.
func (s *Store) Existing(key string) (*Study, error) {
	study := &Study{store: s}
	err := s.db.QueryRow("SELECT id, dictionary FROM studies WHERE key = ?", key).Scan(&study.id, &study.dictionary)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return study, s.explain(err)
}

// Evaluation returns one of the study under key, or nil.
func (s *Store) Evaluation(key string, number int) (*Evaluation, error) {
	study, err := s.Existing(key)
	if study == nil || err != nil {
		return nil, err
	}
	found, err := study.Evaluations(number, 1)
	if len(found) == 0 || found[0].Number != number {
		return nil, err
	}
	return &found[0], err
}
