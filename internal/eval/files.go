package eval

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/cmdline"
	"github.com/passtune/passtune/internal/parallel"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/program"
	"github.com/passtune/passtune/internal/project"
)

// system has the folders whose files a worker takes from its own installation.
var system = []string{"/usr", "/lib", "/lib32", "/lib64", "/bin", "/sbin", "/etc", "/dev", "/proc", "/sys"}

// listFiles returns the files and folders that another machine needs to build and run the program. Nothing
// else leaves this one.
func (e *Evaluator) listFiles(ctx context.Context) ([]string, error) {
	p := e.Program
	paths := slices.Concat(e.extra, project.NamedFiles(slices.Concat(e.config.Line, p.Flags), p.Dir))
	if e.workloads != nil {
		paths = append(paths, e.workloads.Inputs()...)
	}
	compiles := e.compiles()
	headers := make([][]string, len(compiles))
	err := parallel.For(ctx, e.config.Jobs, len(compiles), func(ctx context.Context, i int) (err error) {
		headers[i], err = e.readBy(ctx, compiles[i])
		return err
	})
	if paths = append(paths, slices.Concat(headers...)...); p.Plan != nil {
		paths = append(paths, p.Plan.Files()...)
	}
	all := map[string]bool{}
	for _, path := range paths {
		// A path with ".." in it needs the folders that it leaves again.
		for part := path; part != ""; part = part[:max(0, strings.LastIndex(part, "/../"))] {
			clean := filepath.Clean(part)
			if info, err := os.Stat(clean); err == nil && (info.IsDir() || info.Mode().IsRegular()) && e.isUsers(clean) {
				all[clean] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(all)), err
}

// isUsers reports whether a path is outside what is installed, and outside the scratch folder.
func (e *Evaluator) isUsers(path string) bool {
	under := func(path, dir string) bool { return strings.HasPrefix(path+"/", dir+"/") }
	return path != "/" && !slices.ContainsFunc(append(slices.Clip(system), filepath.Dir(e.Toolchain.Bin), e.scratch.Dir), func(dir string) bool {
		return under(path, dir) && (!under(path, e.Program.Dir) || under(dir, e.Program.Dir)) // a program may lie in /usr/src
	})
}

// compiles returns the commands that preprocess a file, without their outputs.
func (e *Evaluator) compiles() (tools []proc.Tool) {
	p := e.Program
	if p.Plan != nil {
		for _, c := range p.Plan.Compiles {
			if args := c.Again(""); c.Language != "assembler" && c.Language != "ir" && !strings.HasSuffix(c.Language, "cpp-output") {
				tools = append(tools, proc.Tool{Args: args[:len(args)-2], Dir: c.Dir, Env: c.Env})
			}
		}
		return tools
	}
	sources := slices.Concat(p.Harness, p.Support)
	if e.Toolchain.Driver == nil {
		sources = append(sources, p.Sources...)
	}
	for _, s := range sources {
		if ending := filepath.Ext(s.Path); s.Language < program.IR && ending != ".i" && ending != ".ii" || ending == ".S" {
			tools = append(tools, proc.Tool{Args: slices.Concat([]string{e.Toolchain.Compiler()}, s.Flags, []string{"-O2", "-w", s.Path}), Dir: p.Dir})
		}
	}
	return tools
}

// readBy returns the files that a compile reads, by absolute paths that may hold "..".
func (e *Evaluator) readBy(ctx context.Context, compile proc.Tool) (paths []string, err error) {
	compile.Args = append(compile.Args, "-M", "-MT", "x", "-o", "-")
	rule, err := compile.Run(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot list the headers for the workers: %w", err)
	}
	for _, path := range cmdline.Prerequisites(string(rule)) {
		if !filepath.IsAbs(path) {
			path = compile.Dir + "/" + path
		}
		paths = append(paths, path)
	}
	return append(paths, compile.Dir), nil
}
