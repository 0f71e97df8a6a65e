package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Format is the version of recipe.toml that this release writes.
const Format = 1

type recipeFile struct {
	Format    int        `toml:"format"`
	LLVM      string     `toml:"llvm,omitempty"`
	GCC       string     `toml:"gcc,omitempty"`
	Compiler  string     `toml:"compiler,omitempty"`
	Objective string     `toml:"objective,omitempty"`
	Link      Link       `toml:"link,omitempty"`
	Keep      []string   `toml:"keep,omitempty,multiline"`
	Profile   string     `toml:"profile,omitempty"`
	Sources   []Source   `toml:"sources,omitempty,inline,multiline"`
	Units     []unitFile `toml:"unit"`
}

type unitFile struct {
	Files    []string    `toml:"files,omitempty,multiline"`
	Level    string      `toml:"level"`
	Threads  int         `toml:"threads,omitempty"`
	Schedule string      `toml:"schedule,omitempty"`
	Options  []string    `toml:"options,omitempty,multiline"`
	Codegen  []string    `toml:"codegen,omitempty,multiline"`
	Flags    []string    `toml:"flags,omitempty,multiline"`
	Loops    []loopFile  `toml:"loop,omitempty"`
	Stages   []stageFile `toml:"stage,omitempty"`
}

type loopFile struct {
	Function   string `toml:"function"`
	Line       int    `toml:"line"`
	Column     int    `toml:"column,omitempty"`
	Unroll     int    `toml:"unroll,omitempty"`
	Width      int    `toml:"width,omitempty"`
	Interleave int    `toml:"interleave,omitempty"`
	Jam        int    `toml:"jam,omitempty"`
	Distribute bool   `toml:"distribute,omitempty"`
	Align      int    `toml:"align,omitempty"`
}

func (l Loop) file() loopFile {
	n, h := l.Name, l.Hints
	return loopFile{n.Function, n.Line, n.Column, h[Unroll], h[Width], h[Interleave], h[Jam], h[Distribute] > 0, h[Align]}
}

func (f loopFile) loop() Loop {
	l := Loop{LoopName{f.Function, f.Line, f.Column}, Hints{Unroll: f.Unroll, Width: f.Width, Interleave: f.Interleave, Jam: f.Jam, Align: f.Align}}
	if f.Distribute {
		l.Hints[Distribute] = 1
	}
	return l
}

type stageFile struct {
	Functions  []string   `toml:"functions,omitempty,multiline"`
	Except     []string   `toml:"except,omitempty,multiline"`
	Nests      []LoopName `toml:"nests,omitempty"`
	Attributes []string   `toml:"attributes,omitempty"`
	Options    []string   `toml:"options,omitempty,multiline"`
	Passes     string     `toml:"passes,omitempty,multiline"`
}

// MarshalText returns r as recipe.toml holds it. JSON carries the same text.
func (r Recipe) MarshalText() ([]byte, error) {
	file := recipeFile{Format: Format, LLVM: r.LLVM, GCC: r.GCC, Compiler: r.Compiler, Objective: r.Objective, Sources: r.Sources, Link: r.Link, Keep: r.Keep, Profile: r.Profile}
	for _, u := range r.Compact().Units {
		unit := unitFile{Files: u.Files, Level: u.Level, Options: u.Options, Codegen: u.Codegen, Threads: u.Threading.Threads, Schedule: u.Threading.Schedule}
		if r.ByFlags() {
			unit.Flags, unit.Codegen = u.Codegen, nil
		}
		for _, l := range u.Loops {
			unit.Loops = append(unit.Loops, l.file())
		}
		for _, s := range u.Stages {
			stage := stageFile{s.Functions, s.Except, s.Nests, s.Attributes, s.Options, ""}
			if len(s.Passes) > 0 || len(s.Attributes) == 0 {
				stage.Passes = s.Passes.indented("  ") + "\n"
			}
			unit.Stages = append(unit.Stages, stage)
		}
		file.Units = append(file.Units, unit)
	}
	return toml.Marshal(file)
}

// UnmarshalText reads recipe.toml. Names of passes and options are checked
// later, against the LLVM in use.
func (r *Recipe) UnmarshalText(text []byte) error {
	var version struct{ Format int }
	if err := toml.Unmarshal(text, &version); err != nil {
		return ExplainTOML(err)
	}
	switch {
	case version.Format > Format:
		return fmt.Errorf("the recipe has format %d and this passtune reads up to %d; use a newer passtune", version.Format, Format)
	case version.Format < 1:
		return fmt.Errorf("not a recipe: it lacks the line format = %d", Format)
	}
	var file recipeFile
	if err := toml.NewDecoder(strings.NewReader(string(text))).DisallowUnknownFields().Decode(&file); err != nil {
		return ExplainTOML(err)
	}
	*r = Recipe{LLVM: file.LLVM, GCC: file.GCC, Compiler: file.Compiler, Objective: file.Objective, Sources: file.Sources, Link: file.Link, Keep: file.Keep, Profile: file.Profile}
	for _, u := range file.Units {
		if !r.ByFlags() && len(u.Flags) > 0 || r.GCC != "" && len(u.Codegen)+len(u.Options)+len(u.Loops)+len(u.Stages) > 0 {
			return errors.New("a recipe with gcc = 'VERSION' has flags and no passes; one without it has no flags")
		}
		unit := Unit{Files: u.Files, Level: strings.TrimPrefix(u.Level, "-"), Options: u.Options, Codegen: append(u.Codegen, u.Flags...), Threading: Threading{u.Threads, u.Schedule}}
		for _, l := range u.Loops {
			unit.Loops = append(unit.Loops, l.loop())
		}
		for _, s := range u.Stages {
			passes, err := ParsePipeline(s.Passes)
			if err != nil {
				return err
			}
			unit.Stages = append(unit.Stages, Stage{
				Functions: s.Functions, Except: s.Except, Nests: s.Nests, Attributes: s.Attributes, Options: s.Options, Passes: passes,
			})
		}
		r.Units = append(r.Units, unit)
	}
	return r.Check()
}

// ExplainTOML adds the place to an error from the TOML decoder.
func ExplainTOML(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(syntax.Error(), "toml: "))
	}
	return err
}

// Check finds what is wrong with r on its face.
func (r Recipe) Check() error {
	switch {
	case len(r.Units) == 0:
		return errors.New("the recipe has no [[unit]]")
	case r.Link != Separate && r.Link != Merge && r.Link != LTO:
		return fmt.Errorf("link = %q: use %q or %q, or leave it out", r.Link, Merge, LTO)
	case r.Link != Separate && (len(r.Units) > 1 || len(r.Units[0].Files) > 0):
		return fmt.Errorf("link = %q takes one [[unit]], without files", r.Link)
	case r.Link == LTO && len(r.Units[0].Stages)+len(r.Units[0].Codegen)+len(r.Threading().String()) > 0:
		return fmt.Errorf("link = %q is plain clang and takes no stages or options; use %q", LTO, Merge)
	case (r.Link == Merge) != (len(r.Keep) > 0):
		return fmt.Errorf("link = %q and keep go together", Merge)
	}
	for _, u := range r.Units {
		if err := u.check(); err != nil {
			return err
		}
	}
	return nil
}

func (u Unit) check() error {
	if !slices.Contains(Levels, u.Level) && (u.Level != Own || len(u.Stages)+len(u.Loops) > 0) {
		return fmt.Errorf("level = %q: use one of %s", u.Level, strings.Join(Levels, ", "))
	}
	if len(u.Options) > 0 && len(u.Stages) == 0 {
		return errors.New("options are for stages, and the [[unit]] has no [[unit.stage]]")
	}
	if _, _, err := u.Threading.schedule(); err != nil {
		return err
	}
	for i, l := range u.Loops {
		if err := l.check(); err != nil {
			return err
		}
		if slices.ContainsFunc(u.Loops[:i], func(other Loop) bool { return other.Name == l.Name }) {
			return fmt.Errorf("loop %s has two [[unit.loop]] entries; make them one", l.Name)
		}
		if l.Hints[Jam] > 0 && !u.jamsEarly() {
			return fmt.Errorf("loop %s: jam needs a stage with the pass %s, and none after loop-vectorize", l.Name, JamPass)
		}
	}
	for _, s := range u.Stages {
		for _, attribute := range s.Attributes {
			if !slices.Contains(attributes, attribute) {
				return fmt.Errorf("attribute %q: use one of %s", attribute, strings.Join(attributes, ", "))
			}
		}
	}
	for _, option := range u.allOptions() {
		if !strings.HasPrefix(option, "-") {
			return fmt.Errorf("option %q must start with a dash", option)
		}
	}
	return nil
}
