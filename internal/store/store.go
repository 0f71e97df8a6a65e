// Package store keeps the record of studies in SQLite: every evaluation, in the
// order in which the strategy saw it. It interprets none of them.
package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	"modernc.org/sqlite"
)

// Format is the version of the schema, kept in SQLite's user_version.
const Format = 1

// applicationID marks a database as passtune's: "ptun".
const applicationID = 0x7074756e

const schema = `
CREATE TABLE studies (
  id         INTEGER PRIMARY KEY,
  key        TEXT NOT NULL UNIQUE, -- hash of the program, the workloads and the settings
  setup      TEXT NOT NULL,        -- JSON: what the strategy was started with
  dictionary BLOB NOT NULL,        -- the first recipe; see evaluations.recipe
  cleaned    TEXT                  -- JSON: the best recipe after cleaning, with its result
);
CREATE TABLE evaluations (
  study    INTEGER NOT NULL REFERENCES studies,
  number   INTEGER NOT NULL, -- from 0, in the order asked
  spent    REAL NOT NULL,    -- share of the budget that was spent when it was asked
  seconds  REAL NOT NULL,    -- of the budget, when its result came
  status   TEXT NOT NULL,    -- ok, or a class of failure
  detail   TEXT NOT NULL,
  object   TEXT NOT NULL,    -- hash of the code
  metrics  TEXT NOT NULL,    -- JSON
  excess   REAL NOT NULL,
  cost     REAL NOT NULL,
  complete INTEGER NOT NULL, -- measured in full and run on the workloads
  recipe   BLOB NOT NULL,    -- recipe.toml in raw DEFLATE, with the study's dictionary
  PRIMARY KEY (study, number)
);`

// Store is an open study.db.
type Store struct {
	db   *sql.DB
	path string
}

// Open opens the record at path, or makes it.
func Open(path string) (*Store, error) {
	source := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(5000)&_pragma=synchronous(NORMAL)"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db, path}
	if err := s.prepare(); err != nil {
		_ = db.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *Store) prepare() error {
	var id, format, tables int
	err := s.db.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &format, &tables)
	switch {
	case err != nil:
		return err
	case tables > 0 && id != applicationID:
		return errors.New("not a record of passtune's; choose another folder with --out")
	case format > Format:
		return fmt.Errorf("it has format %d and this passtune reads up to %d; use a newer passtune", format, Format)
	}
	// With a write-ahead log a commit survives kill -9 without waiting for the disk.
	if _, err = s.db.Exec("PRAGMA journal_mode = WAL"); err == nil && tables == 0 {
		_, err = s.db.Exec(fmt.Sprintf("BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d; %s COMMIT", applicationID, Format, schema))
	}
	if err == nil {
		_, err = s.db.Exec(resultsSchema)
	}
	return err
}

func (s *Store) explain(err error) error {
	const corrupt, notADatabase = 11, 26 // in the low byte of SQLite's codes
	if own, ok := errors.AsType[*sqlite.Error](err); ok && (own.Code()&0xff == corrupt || own.Code()&0xff == notADatabase) {
		return fmt.Errorf("the record %s: %w.\nChoose another folder with --out; --start with the old recipe.toml goes on from what was found", s.path, err)
	} else if err != nil {
		return fmt.Errorf("the record %s: %w", s.path, err)
	}
	return nil
}

// Close closes the record.
func (s *Store) Close() error { return s.explain(s.db.Close()) }

// Empty reports whether the record holds no study.
func (s *Store) Empty() (empty bool, err error) {
	err = s.db.QueryRow("SELECT count(*) = 0 FROM studies").Scan(&empty)
	return empty, s.explain(err)
}

// Setup fills setup from the study under key, and reports whether there is one.
func (s *Store) Setup(key string, setup any) (bool, error) {
	var text []byte
	err := s.db.QueryRow("SELECT setup FROM studies WHERE key = ?", key).Scan(&text)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	} else if err == nil {
		err = json.Unmarshal(text, setup)
	}
	return true, s.explain(err)
}
