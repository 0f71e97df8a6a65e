// Package project learns how a user's own build makes a program: its compiles, and the
// archives and links that follow. It runs that build, and otherwise never writes in the
// user's tree. It chooses no recipe.
package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/cmdline"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/passthrough"
	"github.com/passtune/passtune/internal/proc"
)

// Record is what runs of a build have shown. It is kept, since the next run finds the build
// up to date.
type Record struct {
	Dir      string    `json:"dir"`
	Epoch    int64     `json:"epoch"` // the time that __DATE__ and __TIME__ show
	Commands []Command `json:"commands"`
	// Tuned has the hashes of the objects that studies have delivered, which passtune cc puts in the tree.
	Tuned []string `json:"tuned,omitempty"`
	// Hot lists the files that take the time, by a hash of the program and its workloads.
	Hot map[string][]string `json:"hot,omitempty"`
}

// Command is a compile or a link that has ended well.
type Command struct {
	Tool    string            `json:"tool"`
	Dir     string            `json:"dir"`
	Args    []string          `json:"args"`
	Env     []string          `json:"env,omitempty"`
	Outputs map[string]string `json:"outputs"` // the hash of each, by absolute path; edited if the build changes it afterwards
	Earlier bool              `json:"-"`       // this run of the build did not repeat it
	Took    time.Duration     `json:"took"`
}

const edited = "edited"

var (
	driverName = regexp.MustCompile(`^([\w.]+-)*(clang|gcc|g\+\+|c\+\+|cc)(-[\d.]+)?$`)
	linkerName = regexp.MustCompile(`^([\w.]+-)*(ld(\.\w+)?|lld|gold|mold)$`)
)

// Compiler returns the program that really ran.
func (c Command) Compiler() string {
	path, _ := filepath.EvalSymlinks(c.Tool)
	return path
}

func (c Command) isLinker() bool { return linkerName.MatchString(filepath.Base(c.Tool)) }

// Line returns the command's arguments, sorted.
func (c Command) Line() cmdline.Line {
	l := cmdline.Parse(c.Tool, c.Args, c.Dir)
	if c.isLinker() { // -S, -E and -x mean other things to it
		l.Sources, l.Other, l.Links = nil, l.Output == "", true
	}
	return l
}

// variables are those that change what a compiler or a linker makes.
var variables = strings.Fields("CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH COMPILER_PATH GCC_EXEC_PREFIX LD_RUN_PATH SOURCE_DATE_EPOCH")

const observerRole = "observer"

type request struct {
	Build, Log string
	Env        []string
}

type observation struct {
	Commands []Command
	Status   int
	Trouble  string
}

// ServeObserver does the observer's job if this process is it, and reports whether it was.
func ServeObserver() bool {
	if !proc.IsHelper(observerRole) {
		return false
	}
	runtime.LockOSThread() // a tracer is a thread
	proc.Serve(func(r request) (o observation) {
		log, err := os.Create(r.Log)
		if err == nil {
			defer log.Close()
			o.Status, err = proc.Trace(r.Build, r.Env, log, o.watch)
			o.noteEdits(func(string) bool { return true })
		}
		if err != nil {
			o.Trouble = err.Error()
		}
		return o
	})
	return true
}

func (o *observation) watch(p proc.Process) func() {
	if name := filepath.Base(p.Executable); !driverName.MatchString(name) && !linkerName.MatchString(name) {
		return nil
	}
	c := Command{Tool: p.Tool(), Dir: p.Dir, Args: expandAll(p.Args[1:], p.Dir), Outputs: map[string]string{}}
	for _, name := range variables {
		if value := p.Getenv(name); value != "" {
			c.Env = append(c.Env, name+"="+value)
		}
	}
	if c.Line().Links { // its objects may be gone by the end
		inputs := map[string]bool{}
		for _, arg := range c.Args {
			inputs[cmdline.Abs(c.Dir, arg)] = true
		}
		o.noteEdits(func(path string) bool { return inputs[path] })
	}
	began := time.Now()
	return func() {
		for _, path := range c.outputs() {
			if hash := hashOf(path); hash != "" {
				c.Outputs[path] = hash
			}
		}
		if c.Took = time.Since(began); len(c.Outputs) > 0 {
			o.Commands = append(o.Commands, c)
		}
	}
}

// noteEdits marks those of some objects that have changed since their compile, as by objcopy.
func (o *observation) noteEdits(wanted func(path string) bool) {
	for _, c := range o.Commands {
		for path, hash := range c.Outputs {
			if wanted(path) && !c.Line().Links && !slices.Contains([]string{"", hash}, hashOf(path)) {
				c.Outputs[path] = edited
			}
		}
	}
}

// NoteTuned remembers a delivered object.
func (r *Record) NoteTuned(object []byte) {
	if hash := memo.Sum(object).String(); !slices.Contains(r.Tuned, hash) {
		r.Tuned = append(r.Tuned, hash)
	}
}

// expandAll reads response files, which may soon be gone, and gives each of the linker's
// words one of its own.
func expandAll(args []string, dir string) (all []string) {
	for _, arg := range cmdline.Expand(args, dir) {
		list, forLinker := strings.CutPrefix(arg, "-Wl,")
		if !forLinker {
			all = append(all, arg)
			continue
		}
		for _, word := range cmdline.Expand(strings.Split(list, ","), dir) {
			if word != "" {
				all = append(all, "-Xlinker", word)
			}
		}
	}
	return all
}

func (c Command) outputs() (paths []string) {
	switch l := c.Line(); {
	case l.Other:
	case l.Links && l.Output == "":
		paths = []string{cmdline.Abs(c.Dir, "a.out")}
	case l.Links:
		paths = []string{cmdline.Abs(c.Dir, l.Output)}
	default:
		for _, s := range l.Sources {
			paths = append(paths, cmdline.Abs(c.Dir, l.Object(s)))
		}
	}
	return paths
}

// hashOf returns "" for what is no file.
func hashOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(path)
	return memo.Sum(data).String()
}

// Observe runs a build in dir with these compilers as CC and CXX, and adds what it does to
// the record. A record from another folder is begun anew.
func (r *Record) Observe(ctx context.Context, build, dir, cc, cxx string, scratch *proc.Scratch) error {
	if r.Dir != dir {
		*r = Record{Dir: dir, Epoch: time.Now().Unix()}
	}
	ask := request{Build: build, Log: filepath.Join(scratch.Dir, "build.log")}
	ask.Env = []string{"CC=" + cc, "CXX=" + cxx, "CCACHE_DISABLE=1", passthrough.Variable + "=1"}
	if _, set := os.LookupEnv("SOURCE_DATE_EPOCH"); !set {
		ask.Env = append(ask.Env, fmt.Sprint("SOURCE_DATE_EPOCH=", r.Epoch))
	}
	observer := proc.Helper{Role: observerRole, Scratch: scratch}
	defer observer.Close()
	var o observation
	switch err := observer.Call(ctx, 0, ask, &o); {
	case err != nil:
		return err
	case o.Trouble != "":
		return errors.New(o.Trouble + "\nHave the build write a compile_commands.json, and give that in place of --build.")
	case o.Status != 0:
		const shown = 15
		log, _ := os.ReadFile(ask.Log)
		lines := strings.Split(strings.TrimSpace(string(log)), "\n")
		return fmt.Errorf("the build fails with CC=%s (status %d):\n  | %s", cc, o.Status, strings.Join(lines[max(0, len(lines)-shown):], "\n  | "))
	}
	remade := map[string]bool{}
	for i := range r.Commands {
		r.Commands[i].Earlier = true
	}
	for _, c := range o.Commands {
		remade[fmt.Sprint(c.outputs())] = true
	}
	r.Commands = append(slices.DeleteFunc(r.Commands, func(c Command) bool { return remade[fmt.Sprint(c.outputs())] }), o.Commands...)
	return nil
}
