package eval

import (
	"context"
	"reflect"
	"testing"

	"github.com/passtune/passtune/internal/fault"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/stats"
)

// loop is a cluster whose worker is a function.
type loop struct {
	Cluster
	do doer
}

func (l loop) Send(ctx context.Context, _ string, task []byte, _ bool) ([]byte, error) {
	return Reply(ctx, task, l.do)
}

func TestTasksAndAnswersArriveWhole(t *testing.T) {
	r, err := recipe.FromText("function(sroa,loop-mssa(licm<allowspeculation>))", "", true)
	if err != nil {
		t.Fatal(err)
	}
	r.Keep, r.Units[0].Loops = []string{}, []recipe.Loop{{Name: recipe.LoopName{Function: "f", Line: 3}, Hints: recipe.Hints{recipe.Unroll: 4}}}
	limit := metric.Limit{Text: "a>2", Objective: metric.Objective{Metric: metric.Metric{Name: "a", Timed: true, Workload: 2}, Maximise: true}, Bound: 2}
	task := Task{
		Goal: metric.Goal{Limits: []metric.Limit{limit}}, Left: Forever, Live: &Live{Printed: [][]byte{{0xff}}},
		Jobs: []Job{{Recipe: r, Cutoff: metric.Worst, Interest: &metric.Score{}, Rival: &Rival{r, metric.Values{"a": 0.1}}}},
	}
	want := Answer{
		Results: []Result{{Functions: metric.Values{"f": 3}, Faults: stats.Rate{Hits: 1, Trials: 2}, Score: metric.Unbeatable}},
		Records: []fault.Record{{ID: 1, Site: fault.Site{Origin: ir.Origin{Function: "f", File: "f.c", Line: 2}, Opcode: "add"}, Bits: []int{0}}},
		Notes:   []string{"not UTF-8: \xff"},
	}
	got, err := Exchange(t.Context(), loop{do: func(_ context.Context, got Task) (Answer, error) {
		if !reflect.DeepEqual(got, task) {
			t.Errorf("the worker got %+v", got)
		}
		return want, nil
	}}, "", task)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
