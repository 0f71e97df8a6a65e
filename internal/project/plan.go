package project

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/cmdline"
)

// Plan is how one program is made.
type Plan struct {
	Compiles []Compile
	Steps    []Step    // each after those that it takes; the last links the program. None: nothing is linked
	Unused   []Compile // the build's others
	Unseen   []string  // objects in the program that the build did not compile, or changed afterwards
}

// Compile makes one object.
type Compile struct {
	Command
	cmdline.Source
	Sorted cmdline.Line
	Name   string // of the object, which linker scripts may go by
	Object string // where it lies as the build made it; "" if nowhere yet
	// Intact says that the tree holds the object as the build made it, wherever a step takes it.
	Intact bool
}

// File returns the source's absolute path.
func (c Compile) File() string { return cmdline.Abs(c.Dir, c.Path) }

// Again returns the command that makes the object once more.
func (c Compile) Again(output string) []string {
	return slices.Concat([]string{c.Tool}, c.Sorted.Quiet(), []string{"-" + c.Sorted.Level, "-Wno-unused-command-line-argument", "-c", "-x", c.Language, c.Path, "-o", output})
}

// ObjectPath returns where in dir a compile's object belongs.
func (p *Plan) ObjectPath(dir string, compile int) string {
	return filepath.Join(dir, fmt.Sprint("object-", compile), p.Compiles[compile].Name)
}

// resolver traces a program back through a build's commands.
type resolver struct {
	Plan
	root    string
	made    map[string]product // by path, and by hash
	named   map[string][]product
	objects map[[2]int]int // the compiles so far, by command and source
	steps   map[string]int // by output
	all     []Command
}

// product is an output of a command.
type product struct {
	command, source int // the source is -1 for a link
	path, hash      string
}

func newResolver(r *Record) *resolver {
	v := &resolver{root: r.Dir, all: r.Commands, made: map[string]product{}, named: map[string][]product{}, objects: map[[2]int]int{}, steps: map[string]int{}}
	for i, c := range r.Commands {
		links := c.Line().Links
		for j, path := range c.outputs() {
			p := product{i, j, path, c.Outputs[path]}
			if links {
				p.source = -1
			}
			if p.hash == edited { // nothing can stand in for it
				delete(v.made, physical(path))
				continue
			}
			v.made[physical(path)], v.made[p.hash] = p, p
			v.named[filepath.Base(path)] = append(v.named[filepath.Base(path)], p)
		}
	}
	delete(v.made, "")
	return v
}

// physical follows links as far as a path exists.
func physical(path string) string {
	if actual, err := filepath.EvalSymlinks(path); err == nil {
		return actual
	} else if dir := filepath.Dir(path); dir != path {
		return filepath.Join(physical(dir), filepath.Base(path))
	}
	return path
}

// find returns what made a file. It may have been moved or copied since.
func (v *resolver) find(path string) (p product, intact, found bool) {
	hash := hashOf(path)
	if p, found = v.made[physical(path)]; found && p.hash == hash {
		return p, true, true
	} else if copied, ok := v.made[hash]; ok {
		return copied, true, true
	}
	return p, false, found
}

// Resolve returns the plan of the executable at path.
func (r *Record) Resolve(path string) (*Plan, error) {
	const clean = "\nClean it first, or have the command do that, as in: --build 'make clean && make'"
	if !slices.ContainsFunc(r.Commands, func(c Command) bool { return len(c.Line().Sources) > 0 }) {
		return nil, errors.New("the build compiled nothing, so it was already up to date." + clean + "\nA compiler cache with a server, such as sccache, must be switched off.")
	}
	v, wanted := newResolver(r), cmdline.Abs(r.Dir, path)
	p, _, found := v.find(wanted)
	if !found { // libtool leaves a script there
		p, _, found = v.find(filepath.Join(filepath.Dir(wanted), ".libs", filepath.Base(wanted)))
	}
	if !found || p.source >= 0 || isShared(v.all[p.command].Args) {
		if info, err := os.Stat(wanted); err == nil && !found && info.Mode()&0o100 != 0 {
			return nil, fmt.Errorf("the build did not link %s, so that was already up to date, or a later step makes it.%s%s\n"+
				"If a later step makes it, give --program the name that the linker writes.", path, v.programs(), clean)
		}
		return nil, fmt.Errorf("--program %s: the build makes no such executable.%s", path, v.programs())
	}
	v.link(p)
	for i, c := range v.all {
		for j := range c.Line().Sources {
			if _, used := v.objects[[2]int{i, j}]; !used {
				v.Unused = append(v.Unused, v.compileOf(i, j))
			}
		}
	}
	if len(v.Compiles) == 0 {
		return nil, fmt.Errorf("the build linked %s but compiled none of its files, so those were already up to date.%s", path, clean)
	}
	for _, c := range v.Compiles {
		object := cmdline.Abs(c.Dir, c.Sorted.Object(c.Source))
		if c.Earlier && c.Object == "" && !c.Sorted.Links && !slices.Contains(append(r.Tuned, ""), hashOf(object)) {
			return nil, fmt.Errorf("%s has been built again since passtune last watched, maybe with other flags, and is now up to date.%s", object, clean)
		}
	}
	return &v.Plan, nil
}

// probe matches what CMake, Meson and configure link to try the compiler.
var probe = regexp.MustCompile(`/CMakeFiles/|/meson-private/|/conftest|/a\.out$`)

// programs names the executables that the build has linked.
func (v *resolver) programs() string {
	var names []string
	for _, c := range v.all {
		if path := c.outputs()[0]; c.Line().Links && !isShared(c.Args) && !probe.MatchString(path) {
			name, _ := filepath.Rel(v.root, path)
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(" It linked: %.300s", strings.Join(names, ", "))
}

func isShared(args []string) bool {
	return slices.Contains(args, "-shared") || slices.Contains(args, "--shared")
}

func (v *resolver) compileOf(command, source int) Compile {
	c := v.all[command]
	l := c.Line()
	s, alone := l.Sources[source], l
	if l.Links {
		alone.Output = ""
	}
	c.Took /= time.Duration(len(l.Sources))
	return Compile{Command: c, Source: s, Sorted: l, Name: filepath.Base(alone.Object(s))}
}

// object returns the word for a compile's output.
func (v *resolver) object(text string, command, source int, intact bool) Word {
	at, known := v.objects[[2]int{command, source}]
	if !known {
		c := v.compileOf(command, source)
		if path := cmdline.Abs(c.Dir, c.Sorted.Object(c.Source)); !c.Sorted.Links && hashOf(path) == c.Outputs[path] {
			c.Object, c.Intact = path, true
		}
		at, v.Compiles = len(v.Compiles), append(v.Compiles, c)
		v.objects[[2]int{command, source}] = at
	}
	v.Compiles[at].Intact = v.Compiles[at].Intact && intact
	return Word{Text: text, Object: 1 + at}
}

// input returns the word for a file that a link takes.
func (v *resolver) input(text, path string) Word {
	if at, known := v.steps[physical(path)]; known {
		return Word{Text: text, Step: at}
	}
	switch p, intact, found := v.find(path); {
	case found && p.source >= 0:
		return v.object(text, p.command, p.source, intact)
	case found:
		return Word{Text: text, Step: v.link(p)}
	case filepath.Ext(path) == ".o" && strings.HasPrefix(physical(path), v.root+"/"):
		v.Unseen = append(v.Unseen, filepath.Base(path))
	}
	return Word{Text: text, Step: v.archive(path)}
}

// archive adds the step for a static library that holds some of the build's objects, and
// returns its number or 0.
func (v *resolver) archive(path string) int {
	step, ours := Step{Name: filepath.Base(path), Archive: path}, false
	for _, m := range members(path) {
		p, intact := v.made[m.hash]
		for _, namesake := range v.named[m.name] { // it may have been built again since, through passtune cc
			if !intact && hashOf(namesake.path) == m.hash {
				p = namesake
			}
		}
		word := Word{Text: cmp.Or(m.path, m.name)}
		if p.path != "" && p.source >= 0 {
			word, ours = v.object(word.Text, p.command, p.source, intact), true
		} else if filepath.Ext(m.name) == ".o" && strings.HasPrefix(physical(path), v.root+"/") {
			v.Unseen = append(v.Unseen, step.Name+"("+m.name+")")
		}
		step.Words = append(step.Words, word)
	}
	if v.steps[physical(path)] = 0; ours {
		v.Steps = append(v.Steps, step)
		v.steps[physical(path)] = len(v.Steps)
	}
	return v.steps[physical(path)]
}
