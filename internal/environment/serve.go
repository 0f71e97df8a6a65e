package environment

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/passtune/passtune/internal/features"
	"github.com/passtune/passtune/internal/knowledge"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/suggest"
)

// Protocol is the version of the lines that Serve reads and writes.
const Protocol = 1

const stopName = "STOP"

// maxLine is far above any request.
const maxLine = 64 << 10

type greeting struct {
	Protocol int               `json:"protocol"`
	LLVM     string            `json:"llvm"`
	Metric   string            `json:"metric"`
	Steps    int               `json:"max_steps"`
	Actions  []string          `json:"actions"`
	Groups   []knowledge.Group `json:"groups"`
	Features []string          `json:"features"`
}

type request struct {
	Op     string `json:"op"`
	Action any    `json:"action"`
}

type reply struct {
	Observation vector  `json:"observation"`
	Reward      float64 `json:"reward"`
	Terminated  bool    `json:"terminated"`
	Info        info    `json:"info"`
}

type info struct {
	Changed  bool     `json:"changed"`
	Cached   bool     `json:"cached"`
	Status   string   `json:"status,omitempty"`
	Detail   string   `json:"detail,omitempty"`
	Value    *float64 `json:"value,omitempty"`
	Pipeline string   `json:"pipeline,omitempty"`
}

// vector prints whole numbers, which nearly all features are, several times faster than a float64 does.
type vector features.Vector

func (v vector) MarshalJSON() ([]byte, error) {
	text := make([]byte, 0, 4*len(v))
	for _, value := range v {
		if text = append(text, ','); value == float64(int64(value)) {
			text = strconv.AppendInt(text, int64(value), 10)
		} else {
			text = strconv.AppendFloat(text, value, 'f', -1, 64)
		}
	}
	text[0] = '['
	return append(text, ']'), nil
}

// refusal is a request that cannot be done. The episode stays as it was.
type refusal struct{ error }

// Serve writes a line that describes the environment, and then one for each line that it reads.
func (v *Environment) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	s := &server{Environment: v}
	for _, g := range v.Groups {
		s.actions = append(s.actions, g.Name)
	}
	s.actions = append(s.actions, stopName)
	encoder, lines := json.NewEncoder(out), bufio.NewScanner(in)
	encoder.SetEscapeHTML(false)
	lines.Buffer(nil, maxLine)
	err := encoder.Encode(greeting{Protocol, v.eval.Toolchain.Version, v.Objective.String(), v.Steps, s.actions, v.Groups, features.Names()})
	for err == nil && lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var answer any
		answer, err = s.answer(ctx, lines.Bytes())
		if refused, ok := errors.AsType[refusal](err); ok {
			answer, err = map[string]string{"error": refused.Error()}, nil
		}
		if err == nil {
			err = encoder.Encode(answer)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a request is over %d kB; each is one line of JSON", maxLine>>10)
	}
	return errors.Join(err, lines.Err())
}

type server struct {
	*Environment
	actions []string
	episode *Episode
}

func (s *server) answer(ctx context.Context, line []byte) (r reply, err error) {
	var asked request
	switch err := json.Unmarshal(line, &asked); {
	case err != nil || asked.Op != "reset" && asked.Op != "step":
		return r, refusal{errors.New(`write {"op": "reset"} or {"op": "step", "action": NUMBER-OR-NAME}`)}
	case asked.Op == "reset":
		s.episode = s.Reset("")
		return reply{Observation: vector(s.episode.Features())}, nil
	case s.episode == nil || s.episode.Done:
		return r, refusal{errors.New("no episode is under way; reset starts one")}
	}
	action, err := s.action(asked.Action)
	if err != nil {
		return r, err
	}
	o, err := s.episode.Step(ctx, action)
	r = reply{vector(s.episode.Features()), o.Reward, s.episode.Done, info{Changed: o.Changed, Cached: o.Cached}}
	if o.Failure != nil {
		r.Info.Status, r.Info.Detail = string(o.Failure.Class), o.Failure.Detail
	} else if r.Terminated {
		r.Info.Status, r.Info.Value = "ok", &o.Value
	}
	if r.Terminated {
		var passes recipe.Pipeline
		for _, stage := range s.recipe(s.episode.Actions).Units[0].Stages {
			passes = append(passes, stage.Passes...)
		}
		r.Info.Pipeline = passes.String()
	}
	return r, err
}

func (s *server) action(given any) (int, error) {
	name, _ := given.(string)
	if i := slices.Index(s.actions, name); i >= 0 {
		return i, nil
	} else if number, ok := given.(float64); ok && number == float64(int(number)) && number >= 0 && int(number) < len(s.actions) {
		return int(number), nil
	}
	return 0, refusal{fmt.Errorf("there is no action %v; give a name from the first line, or a number from 0 to %d%s", given, s.Stop(), suggest.Hint(name, s.actions))}
}
