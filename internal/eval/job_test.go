package eval

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/passtune/passtune/internal/llvmtest"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/toolchain"
)

func TestMain(m *testing.M) {
	if !ServeHelper() {
		os.Exit(m.Run())
	}
}

func throughJSON[T any](t *testing.T, value T) (received T) {
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &received)
	}
	if err != nil {
		t.Fatal(err)
	}
	return received
}

func TestJobsAndResultsTravelAsJSON(t *testing.T) {
	llvmtest.Each(t, func(t *testing.T, tc *toolchain.Toolchain) {
		e, err := Open(t.Context(), tc, Config{Program: program.Spec{Files: []string{"../../e2e/testdata/programs/words.c"}}, NoRun: true, Jobs: 1})
		if err != nil {
			t.Fatal(err)
		}
		defer e.Close()
		r, err := recipe.FromText("function(sroa,gvn)", "", true)
		if err != nil {
			t.Fatal(err)
		}
		goal := metric.Goal{Objective: metric.Objective{Metric: metric.Size}}
		queue := e.NewQueue(t.Context(), goal, 1)
		defer queue.Close()
		evaluate := func(job Job) (Result, error) {
			queue.Ask(job)
			_, result, err := queue.Next()
			return result, err
		}
		job := Job{Program: e.Key(), Recipe: r, Cutoff: metric.Worst}
		want, err := evaluate(job)
		if err != nil || !want.Complete {
			t.Fatalf("%+v, %v", want, err)
		}
		if got, err := evaluate(throughJSON(t, job)); err != nil || !reflect.DeepEqual(throughJSON(t, got), want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
		job.Program = "another"
		if _, err := evaluate(job); err == nil {
			t.Error("a job for another program was done")
		}
	})
}
