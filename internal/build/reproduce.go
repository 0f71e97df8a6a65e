package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/ir"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
)

// ReproducerInput is the file that a Reproducer's command reads.
const ReproducerInput = "reduced.ll"

// Reproducer is one stock command that fails on one module of printed IR.
type Reproducer struct {
	b       *Builder
	command command // it ends in its input, -o and its output
	limits  Limits
	input   []byte // as bitcode
	first   *failure.Failure
}

// Reproduce runs r's stock commands one by one, and returns the first that fails, or nil.
func (b *Builder) Reproduce(ctx context.Context, r recipe.Recipe) (*Reproducer, error) {
	units, err := b.lower(ctx, r, Probes{})
	for i := 0; i < len(units) && err == nil; i++ {
		var found *Reproducer
		if found, err = b.reproduceUnit(ctx, units[i]); found != nil {
			return found, err
		}
	}
	return nil, err
}

func (b *Builder) reproduceUnit(ctx context.Context, u unit) (*Reproducer, error) {
	front, err := b.front(ctx, u.module)
	if err != nil {
		return nil, err
	}
	dir, err := b.scratch.Sub("build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	stem := filepath.Join(dir, "unit")
	bitcode, limits := stem+".bc", b.limits(front)
	var commands []command
	for _, s := range u.stages {
		commands = append(commands, b.passCommands(s, stem, bitcode)...)
	}
	llc := b.llc(u, "-filetype=obj", bitcode, "-o", stem+".o")
	err = os.WriteFile(bitcode, front.data, 0o600)
	for _, c := range append(commands, command{phase: generating, args: llc}, b.codegenCommand(u, bitcode, stem+".o")) {
		var input []byte
		at := len(c.args) - 3 // before -o and the output
		if err == nil && (c.phase == optimising || c.phase == generating) && at > 0 {
			input, _ = os.ReadFile(c.args[at])
		}
		if err == nil {
			err = b.runAll(ctx, []command{c}, limits)
		}
		if f := failure.Of(err); f != nil && input != nil {
			c.args = slices.DeleteFunc(c.args, func(arg string) bool { return arg == "-discard-value-names" }) // with it opt reads no text
			return &Reproducer{b, c, limits, input, f}, nil
		}
	}
	return nil, err
}

// Functions returns the names of those in the input.
func (p *Reproducer) Functions(ctx context.Context) (names []string, err error) {
	text, err := p.Extract(ctx, nil)
	for _, f := range ir.Parse(text).Functions {
		names = append(names, f.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), err
}

// Extract returns the input as text, with only some functions' bodies; without names, with all.
func (p *Reproducer) Extract(ctx context.Context, functions []string) ([]byte, error) {
	args := []string{p.b.tc.Path("opt"), "-disable-verify"}
	if len(functions) > 0 {
		args = []string{p.b.tc.Path("llvm-extract"), "--keep-const-init"}
	}
	for _, name := range functions {
		args = append(args, "--func="+name)
	}
	return proc.Tool{Args: append(args, "-S", "-o", "-", "-"), Stdin: p.input}.Run(ctx)
}

// incidental is what differs between two reports of one bug: paths and numbers.
var incidental = regexp.MustCompile(`\S*/\S*|<stdin>\S*|\d+`)

// Try runs the command on some text, and returns its failure if that is the same as at first.
func (p *Reproducer) Try(ctx context.Context, text []byte) (*failure.Failure, error) {
	c := p.command
	c.args = p.args("-", os.DevNull)
	_, err := p.b.run(ctx, c, text, p.limits)
	f := failure.Of(err)
	if f == nil {
		return nil, err
	} else if incidental.ReplaceAllString(f.Error(), "") != incidental.ReplaceAllString(p.first.Error(), "") {
		return nil, nil
	}
	return f, nil
}

func (p *Reproducer) args(input, output string) []string {
	return slices.Concat(p.command.args[:len(p.command.args)-3], []string{input, "-o", output})
}

// Command returns the line for a shell, with the tool by its plain name.
func (p *Reproducer) Command() string {
	return shellLine(p.args(ReproducerInput, os.DevNull))
}

func shellLine(args []string) string {
	words := []string{filepath.Base(args[0])}
	for _, arg := range args[1:] {
		words = append(words, proc.Quote(arg))
	}
	return strings.Join(words, " ")
}

func (b *Builder) llc(u unit, more ...string) []string {
	machine := u.sources[0].Machine
	return slices.Concat([]string{b.tc.Path("llc"), fmt.Sprint("-O", codegenLevels[u.level])}, machine.Optimiser, machine.Codegen, u.codegen, more)
}

// Shown returns the front end's IR of the first module that has some functions, with only those if any are
// named, and a shell's line that runs r's passes on all of that. It ends in llc if r has options for that.
func (b *Builder) Shown(ctx context.Context, r recipe.Recipe, functions []string) ([]byte, string, error) {
	units, err := b.lower(ctx, r, Probes{})
	if err != nil {
		return nil, "", err
	}
	for _, u := range units {
		front, err := b.front(ctx, u.module)
		if err != nil {
			return nil, "", err
		}
		p := &Reproducer{b: b, input: front.data}
		own, err := p.Functions(ctx)
		if own = slices.DeleteFunc(own, func(name string) bool { return !slices.Contains(functions, name) }); err != nil {
			return nil, "", err
		} else if len(own) == 0 && len(functions) > 0 {
			continue
		}
		treatment, _ := treatmentOf(r, u.sources[0])
		lines, input := []string{}, ReproducerInput
		for _, s := range treatment.Stages {
			if l := b.lowerPasses(u.module, treatment, s); len(s.Passes) > 0 {
				lines, input = append(lines, shellLine(slices.Concat([]string{"opt"}, l.options, []string{"-passes=" + recipe.JoinSteps(l.steps), "-S", input}))), "-"
			}
		}
		if len(u.codegen) > 0 || len(lines) == 0 {
			lines = append(lines, shellLine(b.llc(u, input, "-o", "-")))
		}
		text, err := p.Extract(ctx, own)
		return text, strings.Join(lines, " | "), err
	}
	return nil, "", nil
}
