package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/passtune/passtune/internal/study"
)

// report times explain on small programs, and report on a record of 100,000 evaluations.
func (b *bench) report(ctx context.Context) error {
	fmt.Print("\nReports\n\n| command | on | seconds | MB |\n|---|---|--:|--:|\n")
	timed := func(on, dir string, args ...string) error {
		began := time.Now()
		text, _, err := execute(ctx, ".", nil, slices.Concat([]string{b.passtune}, args, []string{dir})...)
		if len(args) == 1 && err == nil {
			text, err = os.ReadFile(filepath.Join(dir, study.ReportFile))
		}
		fmt.Printf("| %s | %s | %.1f | %.2f |\n", args[len(args)-1], on, time.Since(began).Seconds(), float64(len(text))/1e6)
		return err
	}
	var dir string
	for _, s := range []struct {
		program
		objective string
	}{{kernels[2], "time"}, {corpus[1], "size"}, {corpus[0], "size"}} {
		name := "report-" + s.name
		dir = filepath.Join(b.results.dir, name)
		_, err := once(b.results, name, func(dir string) (study.Result, error) {
			return b.tune(ctx, s.folder(), s.objective, dir, b.budget/4, nil)
		})
		if err == nil {
			err = timed(s.objective+" of "+s.name, dir, "explain")
		}
		if err != nil {
			return err
		}
	}
	// A real search of that length takes half an hour, so the last one's evaluations are repeated.
	db, err := sql.Open("sqlite", filepath.Join(dir, study.RecordFile))
	if err != nil {
		return err
	}
	for range 10 {
		_, failed := db.Exec(`WITH total(n, s) AS (SELECT count(*), max(seconds) FROM evaluations) INSERT INTO evaluations
			SELECT study, number + n, spent, seconds + s, status, detail, object, metrics, excess, cost, complete, recipe FROM evaluations, total WHERE number + n < 100000`)
		err = errors.Join(err, failed)
	}
	const on = "100,000 evaluations"
	return errors.Join(err, db.Close(), timed(on, dir, "report"), timed(on, dir, "report", "--format", "csv"), timed(on, dir, "report", "--format", "jsonl"))
}
