package study

import (
	"maps"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/store"
)

// ledger sums up a study's evaluations.
type ledger struct {
	Search
	objects map[memo.Key]struct{}
	legs    []string          // the keys of their records
	stairs  []store.Candidate // each candidate that was the best in its day
}

// count notes a result, and reports whether it is the best so far.
func (l *ledger) count(r eval.Result) bool {
	if l.objects == nil {
		l.objects = map[memo.Key]struct{}{}
	}
	l.Evaluations++
	if r.Object != "" {
		l.objects[memo.Sum([]byte(r.Object))] = struct{}{}
		l.DistinctPrograms = len(l.objects)
	}
	if r.Failure != nil {
		l.fail(r.Failure)
	}
	return r.Complete && r.Score.Better(l.bestScore())
}

// add counts the work of another ledger too.
func (l *ledger) add(other ledger) {
	if l.objects == nil {
		l.objects = map[memo.Key]struct{}{}
	}
	maps.Copy(l.objects, other.objects)
	l.Evaluations, l.Resumed, l.DistinctPrograms = l.Evaluations+other.Evaluations, l.Resumed+other.Resumed, len(l.objects)
	l.CleaningCut = l.CleaningCut || other.CleaningCut
	for class, n := range other.Failures {
		for range n {
			l.fail(&failure.Failure{Class: class})
		}
	}
}

func (l *ledger) fail(f *failure.Failure) {
	if l.Failures == nil {
		l.Failures = map[failure.Class]int{}
	}
	l.Failures[f.Class]++
}

func (l *ledger) bestScore() metric.Score {
	if len(l.stairs) == 0 {
		return metric.Worst
	}
	return l.stairs[len(l.stairs)-1].Score
}

// finalists returns the candidates that beat bar: the best, and then earlier ones
// ever further back, since close relatives tend to share a fault.
func (l *ledger) finalists(bar metric.Score) []store.Candidate {
	var finalists []store.Candidate
	for back := 1; back <= len(l.stairs); back = max(back+1, back*3/2) {
		if c := l.stairs[len(l.stairs)-back]; c.Score.Better(bar) && c.Score.Excess == 0 {
			finalists = append(finalists, c)
		}
	}
	return finalists
}
