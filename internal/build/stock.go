package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// Stock builds r from the sources with stock tools and no cache, by the commands
// that Script prints. host may be nil unless r uses LTO.
func (b *Builder) Stock(ctx context.Context, r recipe.Recipe, host *target.Host, probes Probes) (target.Object, error) {
	if r.Link == recipe.LTO && (host == nil || len(b.program.Harness) > 0) {
		return target.Object{}, errors.New("link-time optimisation needs a whole program: one with main, and neither --harness nor --no-run")
	}
	units, err := b.lower(ctx, r, probes)
	if err != nil {
		return target.Object{}, err
	}
	var limits Limits // plain clang takes what it takes
	for _, u := range units {
		if len(u.stages) > 0 {
			front, err := b.front(ctx, u.plain())
			if err != nil {
				return target.Object{}, err
			}
			own := b.limits(front)
			limits = Limits{max(limits.Time, own.Time), max(limits.Memory, own.Memory)}
		}
	}
	if b.program.Plan != nil {
		return b.stockProject(ctx, units, limits)
	}
	data, err := b.produce(ctx, limits, func(dir, output string) ([]command, error) {
		return b.commands(r.Link, units, host, dir, output), nil
	})
	if err != nil {
		return target.Object{}, err
	}
	b.proven.Store(b.tc.ByFlags())
	return b.read(data)
}

func (b *Builder) read(object []byte) (target.Object, error) {
	if b.program.Platform.GPU {
		return target.Object{Bytes: object}, nil
	}
	return target.ReadObject(object)
}

// produce runs commands in a folder of their own and returns the file that they
// make.
func (b *Builder) produce(ctx context.Context, limits Limits, plan func(dir, output string) ([]command, error)) ([]byte, error) {
	dir, err := b.scratch.Sub("build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, "output")
	commands, err := plan(dir, output)
	if err != nil {
		return nil, err
	}
	if err := b.runAll(ctx, commands, limits); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

func (b *Builder) runAll(ctx context.Context, commands []command, limits Limits) (err error) {
	for _, c := range commands {
		if c.phase == guarding {
			continue
		}
		out := c.prints
		if c.phase != writing {
			out, err = b.run(ctx, c, nil, limits)
		}
		if err == nil && c.stdout != "" {
			err = os.WriteFile(c.stdout, out, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Builder) run(ctx context.Context, c command, stdin []byte, limits Limits) ([]byte, error) {
	tool := proc.Tool{Args: c.args, Stdin: stdin, Dir: cmp.Or(c.dir, b.program.Dir), Env: append(b.program.EnvIn(c.dir, c.env), "TMPDIR="+b.scratch.Dir)}
	if c.phase == optimising || c.phase == generating {
		tool.Timeout, tool.Memory = limits.Time, limits.Memory
	}
	out, err := tool.Run(ctx)
	// Where the user's own flags are known to work, the fault is the level's or the recipe's.
	if exit := proc.Exited(err); exit != nil && c.phase == compiling && (b.program.Plan != nil || b.proven.Load()) {
		return nil, failure.New(failure.Compile, "%.500s", exit)
	}
	return out, classify(c.phase, err)
}

// invalidIR matches the last words of the verifier and of the bitcode reader.
var invalidIR = regexp.MustCompile(`Broken (module|function) found|\(Producer: `)

// classify turns the death of a tool or a worker into a candidate's failure.
func classify(p phase, err error) error {
	exit := proc.Exited(err)
	switch {
	case exit == nil:
		return err
	case p == compiling:
		return fmt.Errorf("the program does not compile:\n%w", exit)
	case p == linking:
		return failure.New(failure.Link, "%s", exit)
	case exit.TimedOut && p == optimising:
		return failure.New(failure.OptimiserTimeout, "the optimiser did not finish in time")
	case exit.TimedOut:
		return failure.New(failure.CodegenTimeout, "the code generator did not finish in time")
	case exit.OutOfMemory():
		return failure.New(failure.CompilerMemory, "LLVM outgrew its memory limit")
	case invalidIR.MatchString(exit.Stderr):
		return failure.New(failure.InvalidIR, "%s", firstLine(exit))
	case p == optimising:
		return failure.New(failure.OptimiserCrash, "%s", firstLine(exit))
	}
	return failure.New(failure.CodegenCrash, "%s", firstLine(exit))
}

// firstLine returns the cause of a crash without the stack trace.
func firstLine(exit *proc.ExitError) string {
	line, _, _ := strings.Cut(exit.Error(), "\n")
	if strings.HasPrefix(line, "PLEASE submit") {
		return exit.Name + ": " + exit.State
	}
	return line
}

// stockTools is the engine's executor where libLLVM cannot serve. It does a stage in one step.
type stockTools struct{ b *Builder }

func (s stockTools) optimise(ctx context.Context, in state, whole stage, limits Limits) (state, error) {
	bitcode, err := s.b.produce(ctx, limits, func(dir, output string) ([]command, error) {
		return s.b.stageCommands(whole, filepath.Join(dir, "unit"), output), os.WriteFile(output, in.data, 0o600)
	})
	return newState(bitcode), err
}

func (s stockTools) generate(ctx context.Context, in state, u unit, limits Limits) ([]byte, error) {
	return s.b.run(ctx, s.b.codegenCommand(u, "-", "-"), in.data, limits)
}

func (s stockTools) print(ctx context.Context, in state, limits Limits) ([]byte, error) {
	return s.b.run(ctx, s.b.printCommand("-", "-"), in.data, limits)
}
