package store

import (
	"database/sql"
	"errors"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
)

// Step is an evaluation without its recipe.
type Step struct {
	Seconds  float64
	Score    metric.Score
	Complete bool
	Status   string
}

// History returns the evaluations of the study under key, in order.
func (s *Store) History(key string) (steps []Step, err error) {
	rows, err := s.db.Query("SELECT seconds, excess, cost, complete, status FROM evaluations JOIN studies ON study = id WHERE key = ? ORDER BY number", key)
	if err != nil {
		return nil, s.explain(err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		var step Step
		err = rows.Scan(&step.Seconds, &step.Score.Excess, &step.Score.Cost, &step.Complete, &step.Status)
		steps = append(steps, step)
	}
	return steps, s.explain(errors.Join(err, rows.Err()))
}

// BestRecipes returns the best that each study has found, shortened if it got that far, and
// whether or not it beat the baseline.
func (s *Store) BestRecipes() (recipes []recipe.Recipe, err error) {
	for study := (&Study{store: s}); ; {
		var best sql.NullInt64
		err := s.db.QueryRow(`SELECT id, dictionary, (SELECT number FROM evaluations WHERE study = id AND status = 'ok'
			ORDER BY complete DESC, excess, cost LIMIT 1) FROM studies WHERE id > ? ORDER BY id`, study.id).Scan(&study.id, &study.dictionary, &best)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return recipes, nil
		case err != nil:
			return nil, s.explain(err)
		case !best.Valid:
			continue
		}
		c, err := study.Cleaned()
		if c == nil && err == nil {
			var found []Evaluation
			if found, err = study.Evaluations(int(best.Int64), 1); err == nil {
				c = &Candidate{}
				err = c.Recipe.UnmarshalText(found[0].Recipe)
			}
		}
		if err != nil {
			return nil, err
		}
		recipes = append(recipes, c.Recipe)
	}
}
