package learn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/plotter"

	"github.com/passtune/passtune/internal/agent"
	"github.com/passtune/passtune/internal/chart"
	"github.com/passtune/passtune/internal/environment"
	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/output"
	"github.com/passtune/passtune/internal/parallel"
)

// The files of a training, beside the policy.
const (
	CheckpointFile = "checkpoint.json.gz"
	CurveFile      = "curve.csv"
	ChartFile      = "curve.svg"
)

// Training says how to train a policy.
type Training struct {
	environment.Config
	Episodes int
	Discount float64
}

// Trained sums up a policy.
type Trained struct {
	Format    int            `json:"format"`
	Objective string         `json:"objective"`
	Episodes  int            `json:"episodes"`
	Seconds   float64        `json:"seconds"`
	Kept      int            `json:"kept"` // the episodes after which validation was best
	Sets      map[string]Set `json:"sets"`
	Notes     []string       `json:"notes"`
}

// Set is some programs, with the policy's mean gain in one rollout.
type Set struct {
	Programs []string `json:"programs"`
	Examples int      `json:"examples"`
	Gain     float64  `json:"gain"`         // on programs and functions
	Whole    float64  `json:"program_gain"` // on programs alone
}

// SetNames are the keys of Trained.Sets.
var SetNames = [...]string{"training", "validation", "test"}

// point is one of the learning curve, after each training program has had a turn.
type point struct {
	Episodes             int
	Seconds              float64
	Training, Validation float64
}

type checkpoint struct {
	Format        int `json:"format"`
	Key           string
	Curve         []point
	Kept          point
	Network, Best knowledge.Network
}

func (*checkpoint) Check() error { return nil }

// ground is a program that the agent plays in.
type ground struct {
	member
	*environment.Environment
	examples []string // "" for the whole, and its functions
}

type trainer struct {
	*course
	Training
	sets    [len(SetNames)][]*ground
	learner *agent.Learner
	checkpoint
	actors int
}

// Wu et al. have 200 programs. An actor plays up to mostAtOnce examples of one, and the processes of
// mostAwake programs stay between turns.
const enoughExamples, mostAtOnce, mostAwake = 200, 16, 48

// Policy trains one, and writes the folder. It changes the current folder while it runs.
func Policy(ctx context.Context, config Config, training Training) (_ *Trained, err error) {
	c, err := begin(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.close()) }()
	t := &trainer{course: c, Training: training, actors: c.Searches}
	o := config.Objective
	if t.ByFunction, t.Readings = (o.Additive || o.Is(metric.TNVAC)) && !knowledge.Inlines(t.Groups), c.journal; o.Timed {
		t.actors = 1 // a run is timed alone
	}
	members, err := c.open(ctx, func(config *eval.Config) { config.NoRun = config.NoRun || o.Static })
	defer closeAll(members)
	if err != nil {
		return nil, err
	}
	if err = t.split(ctx, members); err == nil {
		err = t.resume()
	}
	for err == nil && t.last().Episodes < t.Episodes {
		err = t.epoch(ctx)
	}
	if err != nil {
		return nil, err
	}
	return t.conclude(ctx)
}

func (t *trainer) last() point {
	if len(t.Curve) == 0 {
		return point{}
	}
	return t.Curve[len(t.Curve)-1]
}

// split divides the programs 8:1:1. A function goes where its program does.
func (t *trainer) split(ctx context.Context, members []member) error {
	all := make([]*ground, len(members))
	err := parallel.Each(ctx, t.actors, members, func(ctx context.Context, i int, m member) (err error) {
		t.Show(fmt.Sprintf("measuring program %d of %d unoptimised (%s)", i+1, len(members), m.name))
		defer m.Rest()
		g := &ground{member: m, examples: []string{""}}
		var reading eval.Reading
		if g.Environment, err = environment.Open(ctx, m.Evaluator, t.Training.Config); err == nil {
			reading, err = g.Unoptimised(ctx)
		}
		if err != nil {
			return t.leaveOut(ctx, m.name, err)
		}
		for _, name := range slices.Sorted(maps.Keys(reading.Functions)) {
			if reading.Functions[name] > 0 && len(reading.Functions) > 1 && g.Reset(name).Features().Instructions() > 0 {
				g.examples = append(g.examples, name)
			}
		}
		all[i] = g
		return nil
	})
	if all = slices.DeleteFunc(all, func(g *ground) bool { return g == nil }); err != nil {
		return err
	} else if len(all) < len(SetNames) {
		return t.nothingLeft(fmt.Sprintf("a policy needs three programs at the least, to train, validate and test it; there are %d", len(all)))
	}
	rand.New(rand.NewPCG(t.Seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	tenth := max(1, (len(all)+5)/10)
	t.sets = [...][]*ground{all[2*tenth:], all[:tenth], all[tenth : 2*tenth]}
	key, examples := memo.Key{}.With(fmt.Sprint(t.Seed, t.Steps, t.Discount)), 0
	for _, g := range all {
		key, examples = key.With(g.Key()), examples+len(g.examples)
	}
	if t.Key = key.String(); examples < enoughExamples {
		t.notes = append(t.notes, fmt.Sprintf("there are %d programs and functions; with fewer than %d a policy may not carry over to others", examples, enoughExamples))
	}
	return nil
}

func (t *trainer) resume() (err error) {
	var saved checkpoint
	data, _ := os.ReadFile(filepath.Join(t.folder.Path, CheckpointFile))
	t.Format, t.Network = knowledge.Format, knowledge.Network{Inputs: knowledge.Observed, Actions: t.Stop() + 1, Steps: t.Steps, Hidden: agent.DefaultHidden}
	if data != nil {
		if err := knowledge.Decode(data, &saved); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(t.Out, CheckpointFile), err)
		} else if saved.Key != t.Key {
			return fmt.Errorf("%s holds a training on other programs or with other settings; choose another folder with --out", t.Out)
		}
		t.checkpoint = saved
	}
	t.learner, err = agent.NewLearner(t.Network, t.Discount, t.Seed+uint64(t.last().Episodes))
	return err
}

// play makes an episode of some of a program's examples.
func (t *trainer) play(ctx context.Context, p *agent.Player, g *ground, examples []string, random *rand.Rand) ([]*agent.Episode, error) {
	if len(t.sets[0]) > mostAwake {
		defer g.Rest()
	}
	worlds := make([]agent.World, len(examples))
	for i, name := range examples {
		worlds[i] = g.Reset(name).World(ctx, true)
	}
	return p.Play(worlds, random)
}

// epoch gives each training program a turn. The actors do not wait for each other: each plays with the
// network as it then is, and updates it when it has ended.
func (t *trainer) epoch(ctx context.Context) error {
	began, at := time.Now(), t.last()
	var returns []float64
	var adding sync.Mutex
	order := rand.New(rand.NewPCG(t.Seed, uint64(at.Episodes))).Perm(len(t.sets[0]))
	err := parallel.Each(ctx, t.actors, order, func(ctx context.Context, _, i int) error {
		g, random := t.sets[0][i], rand.New(rand.NewPCG(t.Seed+uint64(i), uint64(at.Episodes)))
		examples := slices.Clone(g.examples)
		random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
		episodes, err := t.play(ctx, t.learner.Player, g, examples[:min(len(examples), mostAtOnce)], random)
		adding.Lock()
		for _, e := range episodes {
			returns = append(returns, e.Return())
		}
		t.Show(fmt.Sprintf("episode %d of %d; best gain in validation %.3f", at.Episodes+len(returns), t.Episodes, t.Kept.Validation))
		if adding.Unlock(); err != nil {
			return err
		}
		return t.learner.Learn(episodes)
	})
	if err != nil {
		return err
	}
	validation, err := t.judge(ctx, t.learner.Player, t.sets[1])
	if err != nil {
		return err
	}
	at = point{at.Episodes + len(returns), at.Seconds + time.Since(began).Seconds(), stat.Mean(returns, nil), validation.Gain}
	if t.Curve, t.Network = append(t.Curve, at), t.learner.Network(true); len(t.Curve) == 1 || at.Validation >= t.Kept.Validation {
		t.Kept, t.Best = at, t.learner.Network(false)
	}
	return t.save()
}

// judge makes one rollout of each example.
func (t *trainer) judge(ctx context.Context, p *agent.Player, programs []*ground) (s Set, err error) {
	episodes := make([][]*agent.Episode, len(programs))
	if err := parallel.Each(ctx, t.actors, programs, func(ctx context.Context, i int, g *ground) (err error) {
		episodes[i], err = t.play(ctx, p, g, g.examples, nil)
		return err
	}); err != nil {
		return s, err
	}
	for i, g := range programs {
		s.Programs, s.Whole = append(s.Programs, g.name), s.Whole+episodes[i][0].Return()/float64(len(programs))
		for _, e := range episodes[i] {
			s.Examples, s.Gain = s.Examples+1, s.Gain+e.Return()
		}
	}
	s.Gain /= float64(s.Examples)
	return s, nil
}

func (t *trainer) save() error {
	rows := [][]string{{"episodes", "seconds", "training_gain", "validation_gain"}}
	training, validation := chart.Series{Name: "training, with drawn actions", Style: chart.Line}, chart.Series{Name: "validation", Style: chart.Line}
	for _, p := range t.Curve {
		training.Points = append(training.Points, plotter.XY{X: float64(p.Episodes), Y: p.Training})
		validation.Points = append(validation.Points, plotter.XY{X: float64(p.Episodes), Y: p.Validation})
		rows = append(rows, []string{strconv.Itoa(p.Episodes), fmt.Sprintf("%.1f", p.Seconds), fmt.Sprintf("%.5f", p.Training), fmt.Sprintf("%.5f", p.Validation)})
	}
	saved, err := knowledge.Encode(t.checkpoint)
	policy, policyErr := knowledge.Encode(knowledge.Policy{Format: knowledge.Format, LLVM: t.tc.Version, Objective: t.course.Objective.String(), Groups: t.Groups, Network: t.Best})
	curve, chartErr := chart.Curves("episodes", "mean gain (share of -O0)", 0, training, validation)
	if err = errors.Join(err, policyErr, chartErr); err != nil {
		return err
	}
	return t.folder.Write(output.File{Name: CheckpointFile, Data: saved}, output.File{Name: knowledge.PolicyFile, Data: policy},
		output.File{Name: CurveFile, Data: output.CSV(rows)}, output.File{Name: ChartFile, Data: curve.File()})
}

func (t *trainer) conclude(ctx context.Context) (*Trained, error) {
	t.Show("testing the policy")
	r := &Trained{Format: 1, Objective: t.course.Objective.String(), Episodes: t.last().Episodes, Seconds: t.last().Seconds, Kept: t.Kept.Episodes, Sets: map[string]Set{}, Notes: t.notes}
	best, err := agent.Load(t.Best)
	for i := 0; i < len(SetNames) && err == nil; i++ {
		r.Sets[SetNames[i]], err = t.judge(ctx, best, t.sets[i])
	}
	if err != nil {
		return nil, err
	}
	summary, err := resultFile(r)
	if err != nil {
		return nil, err
	}
	return r, t.folder.Write(summary)
}
