package platform

import (
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/toolchain"
)

//go:embed files
var embedded embed.FS

// Spec is a target as the user asks for it.
type Spec struct {
	Target
	LinkerScript string
	Startup      []string // files in place of our start-up code
	OwnBuild     bool     // the user's build compiles and links, so only the simulator is wanted
	Counted      bool     // on the host, instructions are counted by emulation
	// Runner, if set, is a command that runs programs in the simulator's place. It gets the image,
	// the file for its figures, and the program's arguments.
	Runner         []string
	RunnerIdentity string // changes with what it does
	Threads        int    // on the host, if set, the number that OpenMP starts by default
}

// Opaque reports whether programs run where passtune cannot look into them.
func (s Spec) Opaque() bool { return s.Runner != nil || s.GPU }

// Platform is a target that is ready for use, with its files in Dir.
type Platform struct {
	Spec
	Dir       string
	Files     map[string]string // those in Dir that builds need, by name
	Flags     []string          // for every compile and link, before the user's
	Support   []string          // sources that every program is linked with
	Link      []string          // for the link, after the user's
	OwnLinker bool              // Link names one
	Combine   []string          // the linker that makes one object of several, if lld cannot

	tc        *toolchain.Toolchain
	user      []string // flags
	room      int      // for a program's arguments, in bytes; 0 for no limit
	chip      string
	ptxas     string
	libdevice string
	simulator *memo.Cache[string]
}

// Open readies a target, given the user's flags.
func Open(ctx context.Context, tc *toolchain.Toolchain, spec Spec, flags []string, scratch *proc.Scratch) (_ *Platform, err error) {
	if spec.IsHost() {
		spec.Target = Targets[0]
	}
	p := &Platform{Spec: spec, Files: map[string]string{}, tc: tc, user: flags, simulator: memo.New[string](1<<20, nil)}
	if p.Dir, err = scratch.Sub("target"); err != nil {
		return nil, err
	}
	if err := p.setUp(ctx, p); spec.OwnBuild { // which has its own libraries and linker
		p.Files, p.Support = nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, path := range append(slices.Clip(spec.Startup), spec.LinkerScript) {
		if _, err := os.Stat(path); err != nil && path != "" {
			return nil, err
		}
	}
	for name, text := range p.Files {
		if err := os.WriteFile(filepath.Join(p.Dir, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func source(name string) string {
	text, err := embedded.ReadFile("files/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// add makes text a file of the platform, and returns its path.
func (p *Platform) add(name, text string) string {
	p.Files[name] = text
	return filepath.Join(p.Dir, name)
}

// support has every program linked with some of our sources.
func (p *Platform) support(names ...string) {
	for _, name := range names {
		p.Support = append(p.Support, p.add(filepath.Base(name), source(name)))
	}
}

// SupportFlags returns what the Support files need beside the program's flags.
func (p *Platform) SupportFlags() []string {
	if !p.Bare {
		return []string{"-w"}
	}
	return []string{"-w", "-Os", "-g0", "-fno-pic", "-fno-builtin", "-fno-math-errno", "-fno-strict-aliasing", "-fno-stack-protector", fmt.Sprint("-DARGUMENT_BYTES=", p.room)}
}

// need returns the path of a program that the target needs.
func (p *Platform) need(name string) (string, error) {
	path, found := toolchain.Program(name)
	if !found {
		return "", p.lacks(name)
	}
	return path, nil
}

func (p *Platform) lacks(what string) error {
	return &toolchain.Lack{What: fmt.Sprintf("the target %s needs %s", p.Name, what), Fix: "Install it with: " + p.Install}
}

// userValue returns what follows the last of the user's flags that start with a prefix.
func (p *Platform) userValue(prefix string) (value string) {
	for _, flag := range p.user {
		if rest, ok := strings.CutPrefix(flag, prefix); ok {
			value = rest
		}
	}
	return value
}

// Key identifies the platform wherever its folder is.
func (p *Platform) Key(flags []string) (parts []string) {
	for _, flag := range flags {
		parts = append(parts, strings.ReplaceAll(flag, p.Dir, "target"))
	}
	if !p.IsHost() {
		parts = append(parts, p.Name)
	}
	return parts
}
