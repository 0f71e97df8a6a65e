package explain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/suggest"
)

// Assembly is a function's, in the baseline and in the winner. A build that has inlined it everywhere has none.
type Assembly struct {
	Function string   `json:"function"`
	Baseline []string `json:"baseline"`
	Tuned    []string `json:"tuned"`
}

// Function returns the assembly of the one with a name.
func Function(ctx context.Context, s Subject, name string) (*Assembly, error) {
	baseline, _ := recipe.Standard(s.Baseline)
	if err := s.Eval.Ready(ctx, baseline); err != nil {
		return nil, err
	}
	return s.assembly(ctx, name)
}

// assembly takes, without a name, the function that has gained most among those that both builds have.
func (s Subject) assembly(ctx context.Context, name string) (a *Assembly, err error) {
	baseline, _ := recipe.Standard(s.Baseline)
	before, err := s.Eval.Code(ctx, baseline)
	if err != nil {
		return nil, err
	}
	after, err := s.Eval.Code(ctx, s.Winner)
	if err != nil {
		return nil, err
	}
	symbols := slices.Sorted(maps.Keys(after.Functions))
	slices.SortStableFunc(symbols, func(a, b string) int { return int(after.Functions[b] - after.Functions[a]) })
	symbols = slices.Concat(s.telling(), symbols, slices.Sorted(maps.Keys(before.Functions)))
	i := slices.IndexFunc(symbols, func(symbol string) bool {
		if name == "" {
			return before.Functions[symbol] > 0 && after.Functions[symbol] > 0
		}
		return eval.IsNamed(symbol, name) && before.Functions[symbol]+after.Functions[symbol] > 0
	})
	switch {
	case s.Eval.Program.Platform.GPU:
		i, symbols = 0, []string{"all kernels"}
	case i < 0 && name == "":
		return nil, nil
	case i < 0:
		for j, symbol := range symbols {
			symbols[j] = eval.Readable(symbol)
		}
		return nil, fmt.Errorf("neither build has a function %s; it may be inlined everywhere%s", strings.TrimSpace(name), suggest.Hint(name, symbols))
	}
	a = &Assembly{Function: symbols[i]}
	if a.Baseline, err = before.Listing(ctx, symbols[i]); err == nil {
		a.Tuned, err = after.Listing(ctx, symbols[i])
	}
	return a, err
}

// telling returns the functions that gained, and then the hot ones.
func (s Subject) telling() (symbols []string) {
	if s.ByFunction != nil {
		for _, f := range s.ByFunction.Functions {
			if f.Tuned < f.Baseline {
				symbols = append(symbols, f.Name)
			}
		}
	}
	if s.Hot != nil {
		symbols = append(symbols, s.Hot.Treated...)
	}
	return symbols
}
