package recipe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Threading is how OpenMP runs the program. The zero value leaves that to OpenMP.
type Threading struct {
	Threads  int
	Schedule string // as in OMP_SCHEDULE, for loops with schedule(runtime)
}

// scheduleKinds are in the order of omp_sched_t, which starts at 1.
var scheduleKinds = []string{"static", "dynamic", "guided"}

// Schedules are those that a search tries, the most promising first.
var Schedules = []string{"dynamic,16", "guided", "static,1", "dynamic,1", "static,64", "dynamic,256", "static"}

// ThreadCounts returns those to try: half of the most, one, the most, and then powers of two.
func ThreadCounts(most int) (counts []int) {
	for _, n := range []int{most / 2, 1, most, most * 3 / 4, 2, 4, 8, 16, 32, 64, 128} {
		if n >= 1 && n <= most && !slices.Contains(counts, n) {
			counts = append(counts, n)
		}
	}
	return counts
}

func (t Threading) String() string {
	var parts []string
	if t.Threads > 0 {
		parts = append(parts, fmt.Sprint("OMP_NUM_THREADS=", t.Threads))
	}
	if t.Schedule != "" {
		parts = append(parts, "OMP_SCHEDULE="+t.Schedule)
	}
	return strings.Join(parts, " ")
}

func (t Threading) schedule() (kind, chunk int, err error) {
	name, size, sized := strings.Cut(strings.ReplaceAll(t.Schedule, " ", ""), ",")
	if sized {
		chunk, err = strconv.Atoi(size)
	}
	if kind = slices.Index(scheduleKinds, name) + 1; t.Schedule != "" && (kind == 0 || err != nil || sized && chunk < 1) || t.Threads < 0 {
		return 0, 0, fmt.Errorf("threads must be 1 or more, and schedule one of %s, perhaps with a chunk, as in 'dynamic,16'", strings.Join(scheduleKinds, ", "))
	}
	return kind, chunk, nil
}

// Constructor returns C that makes t the program's default. OpenMP's variables still overrule it, and so
// does a constructor of a higher priority.
func (t Threading) Constructor(priority int) string {
	text := "char *getenv(const char *);\nvoid omp_set_num_threads(int), omp_set_schedule(int, int);\n" +
		fmt.Sprintf("__attribute__((constructor(%d))) static void passtune_threads(void) {\n", priority)
	if t.Threads > 0 {
		text += fmt.Sprintf("  if (!getenv(\"OMP_NUM_THREADS\"))\n    omp_set_num_threads(%d);\n", t.Threads)
	}
	if kind, chunk, _ := t.schedule(); kind > 0 {
		text += fmt.Sprintf("  if (!getenv(\"OMP_SCHEDULE\"))\n    omp_set_schedule(%d, %d);\n", kind, chunk)
	}
	return text + "}\n"
}

// Threading returns the settings of the first unit that has any. They are the whole program's.
func (r Recipe) Threading() Threading {
	for _, u := range r.Units {
		if u.Threading != (Threading{}) {
			return u.Threading
		}
	}
	return Threading{}
}

// WithoutThreading returns r without those settings.
func (r Recipe) WithoutThreading() Recipe {
	for i, u := range r.Units {
		u.Threading = Threading{}
		r = r.WithUnit(i, u)
	}
	return r
}
