package recipe

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Tier says where a row of the allow-list may be used.
type Tier int

// The tiers. Workloads never cover everything, so the space itself must be safe.
const (
	// StandardTier holds the passes that clang's levels run, and options that
	// only switch such passes off or move their thresholds. Usable anywhere.
	StandardTier Tier = iota
	// Experimental rows are used only on functions that the workloads execute.
	Experimental
)

// Aim is what a search is after, as far as choosing levers goes.
type Aim int

// The aims.
const (
	Small Aim = iota
	Fast
)

// Weights says, by Aim, how likely a row is to help; 0 leaves it out.
type Weights [2]float64

// Conditions describes a program, as far as the allow-list depends on it.
type Conditions struct {
	Aim         Aim
	Major       int      // the version of LLVM
	Arch        string   // the first part of the target triple
	Micro       bool     // it is for a microcontroller, which has no vectors and no cache
	Shared      bool     // the code may enter a shared library
	Unchecked   []string // functions that no workload executes
	NoRun       bool     // nothing is executed at all
	Undelivered bool     // nor is anything delivered, so every row may be tried
	OrderOnly   bool     // sequences of passes, and nothing else
	FreeFrame   bool     // neither the flags nor inline assembly say what becomes of the frame pointer
	Resilient   bool     // the search is for resilience, or bound by it
	IROnly      bool     // no metric depends on the code generator
	Spare       bool     // some functions must not be changed, so no row may reach all
	UserSet     []string // LLVM options in the user's own flags, which stay as they are
	Pool        Sequence // if set, the only passes that a search may add
	Threads     []int    // the counts to try, in an OpenMP program
	Scheduled   bool     // some of its loops take their schedule at run time
	Parallel    bool     // Polly may start threads
}

// Space is the part of the allow-list that one search may use.
type Space struct {
	NoPasses  bool // it has only options, which are another compiler's flags
	Threads   []int
	Schedules []string
	Catalogue Catalogue
	Aim       Aim
	Passes    []PassRow
	Options   []OptionRow
	Unchecked []string // what experimental passes must be kept away from
	// Treatments are the ways to restructure a loop nest, the most promising first,
	// and NestOptions adjust those that use Polly.
	Treatments  []Treatment
	NestOptions []OptionRow
	// Maskable says that experimental rows can be kept from unchecked functions.
	Maskable  bool
	OrderOnly bool
	FreeFrame bool              // as in Conditions
	Pool      Sequence          // as in Conditions
	Micro     bool              // as in Conditions
	declared  bool              // by a script, and not drawn from the allow-list
	unusable  map[string]string // why, for rows of the allow-list
}

// maxMaskBytes bounds the names that a stage excludes. forceattrs compares each with every
// function; a C++ file of 8,000 lines has 1 MiB.
const maxMaskBytes = 4 << 20

// Maskable reports whether a stage can leave out all of these functions.
func Maskable(functions []string) bool {
	// forceattrs and response files give these characters a meaning, and cannot name an unnamed function.
	names := strings.Join(functions, "")
	return len(names) <= maxMaskBytes && !strings.ContainsAny(names, ":,\n\"'\\ ") && !slices.Contains(functions, "")
}

// NewSpace returns the rows that c has and that the conditions allow. valid
// filters passes, with their parameters, to those that the LLVM in use parses.
func NewSpace(c Catalogue, when Conditions, valid func([]Pass) ([]Pass, error)) (Space, error) {
	s := Space{Catalogue: c, Aim: when.Aim, Micro: when.Micro, Unchecked: when.Unchecked, OrderOnly: when.OrderOnly, Pool: when.Pool, FreeFrame: when.FreeFrame, unusable: map[string]string{}}
	when.NoRun = when.NoRun && !when.Undelivered
	maskable := !when.NoRun && Maskable(when.Unchecked)
	s.Maskable = maskable
	s.addLevers(when)
	allChecked := !when.NoRun && len(when.Unchecked) == 0

	var probes []Pass
	for _, row := range passRows {
		if when.Resilient {
			row.Weights, row.Remove = row.Weights.forResilience(resilientInserts[row.Name]), row.Remove.forResilience(resilientRemovals[row.Name])
		}
		if when.Micro && forLargeCores.MatchString(row.Name) {
			row.Weights, row.Remove, row.Params = Weights{}, Weights{}, nil
		}
		s.unusable[row.Name] = row.whyUnusable(c, when.Major, maskable)
		if !s.InPool(row.Name) {
			row.Weights = Weights{}
		} else if len(s.Pool) > 0 {
			row.Weights[when.Aim] = max(1, row.Weights[when.Aim])
		}
		if s.unusable[row.Name] != "" || row.Tier == Experimental && row.Weights[when.Aim] == 0 {
			continue
		}
		if when.OrderOnly {
			row.Params = nil
		}
		for _, param := range row.Params {
			probes = append(probes, Pass{Name: row.Name, Params: []string{param}})
		}
		s.Passes = append(s.Passes, row)
	}
	probes, err := valid(probes)
	if err != nil {
		return Space{}, err
	}
	for i, row := range s.Passes {
		s.Passes[i].Params = slices.DeleteFunc(slices.Clone(row.Params), func(param string) bool {
			return !slices.ContainsFunc(probes, func(p Pass) bool { return p.Name == row.Name && p.Params[0] == param })
		})
	}
	for _, row := range optionRows {
		if when.Resilient && when.Aim == Small {
			row.Weights[Small] = (row.Weights[Small] + row.Weights[Fast]) / 2
		}
		if c.Options[row.Name] && !when.OrderOnly && row.suits(when) && (row.Tier == StandardTier || allChecked || maskable && row.Pass != "" && when.Aim == Fast) {
			s.Options = append(s.Options, row)
		}
	}
	pool, err := c.Read(s.Pool.String())
	if err == nil {
		err = s.Check(pool)
	}
	return s, err
}

// addLevers adds the ways to restructure nests and to use threads.
func (s *Space) addLevers(when Conditions) {
	if when.OrderOnly {
		return
	}
	if s.Threads = when.Threads; when.Scheduled {
		s.Schedules = Schedules
	}
	if !s.Maskable || when.Aim != Fast || len(when.Pool) > 0 {
		return
	}
	if s.Treatments = s.Catalogue.treatments(nestRows); when.Micro {
		s.Treatments = slices.DeleteFunc(s.Treatments, func(t Treatment) bool { return !t.Passes.Has(JamPass) })
		return
	} else if when.Parallel {
		s.Treatments = append(s.Catalogue.treatments(parallelRows), s.Treatments...)
	}
	s.NestOptions = slices.DeleteFunc(slices.Clone(nestOptionRows), func(row OptionRow) bool { return !s.Catalogue.Options[row.Name] })
}

func (row PassRow) whyUnusable(c Catalogue, major int, maskable bool) string {
	switch _, exists := c.Passes[row.Name]; {
	case !exists || row.Since > major:
		return "this LLVM lacks it, or it is not deterministic there"
	case row.Tier == Experimental && !maskable:
		return "it is experimental, and would reach code that no workload checks"
	}
	return ""
}

// InPool reports whether the user's pool, if there is one, has a pass.
func (s Space) InPool(name string) bool {
	return len(s.Pool) == 0 || slices.ContainsFunc(s.Pool, func(item string) bool { return PassName(item) == name })
}

// WholeFileOptions returns the options that may reach every function.
func (s Space) WholeFileOptions() []OptionRow {
	return slices.DeleteFunc(slices.Clone(s.Options), func(row OptionRow) bool { return row.Tier != StandardTier && len(s.Unchecked) > 0 })
}

// Check refuses passes that this search may not use.
func (s Space) Check(p Pipeline) error {
	for _, pass := range p.Leaves() {
		if why := s.unusable[pass.Name]; why != "" {
			return fmt.Errorf("the pass %s cannot be searched here: %s", pass.Name, why)
		}
	}
	if s.declared {
		return nil
	}
	return p.CheckAllowed()
}

// DeclaredSpace returns the space of a compiler that a script drives, whose author vouches for it. c has its passes.
func DeclaredSpace(c Catalogue, options []OptionRow, when Conditions) Space {
	s := Space{NoPasses: len(c.Passes) == 0, Catalogue: c, Aim: when.Aim, OrderOnly: when.OrderOnly, Pool: when.Pool, declared: true}
	if !when.OrderOnly {
		s.Options = options
	}
	for _, name := range slices.Sorted(maps.Keys(c.Passes)) {
		s.Passes = append(s.Passes, PassRow{Name: name, Weights: Weights{3, 3}})
	}
	return s
}

// forLargeCores matches the rows that are about vectors, caches, profiles or predicting branches.
var forLargeCores = regexp.MustCompile(`vector|align|pgso|profile|hot-|select-optimize|widen`)

func (row OptionRow) suits(when Conditions) bool {
	return row.Weights[when.Aim] > 0 &&
		(!when.IROnly || !row.Codegen) &&
		(!when.Micro || !forLargeCores.MatchString(row.Name+" "+row.Pass)) &&
		!slices.Contains(strings.Fields(row.NotOn), when.Arch) &&
		(!when.Spare || row.Pass != "") &&
		(!row.NotShared || !when.Shared) &&
		(!strings.Contains(row.Name, "x86") || when.Arch == "x86_64") &&
		(!strings.Contains(row.Name, "riscv") || strings.HasPrefix(when.Arch, "riscv")) &&
		!slices.ContainsFunc(when.UserSet, func(o string) bool { return OptionName(o) == row.Name })
}

// Row returns the space's row for a pass. A pass without one is neither
// inserted nor removed by a search: it may be one that the program needs.
func (s Space) Row(name string) (PassRow, bool) {
	i := slices.IndexFunc(s.Passes, func(row PassRow) bool { return row.Name == name })
	if i < 0 {
		return PassRow{}, false
	}
	return s.Passes[i], true
}
