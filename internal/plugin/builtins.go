package plugin

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/script"
	"github.com/passtune/passtune/internal/search"
)

// call is one call of a script's function: where its commands run, and those that it has left running.
type call struct {
	ctx     context.Context
	dir     string // "" for the current folder
	stops   []context.CancelFunc
	started sync.WaitGroup
}

func (c *call) thread(file script.File) *starlark.Thread {
	thread := file.Thread()
	thread.SetLocal("call", c)
	return thread
}

func (c *call) end() {
	for _, stop := range c.stops {
		stop()
	}
	c.started.Wait()
}

func (c *call) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.dir, name)
}

// words reads a list of strings and numbers.
func words(value starlark.Value) (all []string, err error) {
	list, ok := value.(starlark.Sequence)
	if _, isDict := value.(*starlark.Dict); !ok || isDict {
		return nil, fmt.Errorf("got %.80s, and want a list of words", value)
	}
	for item := range starlark.Elements(list) {
		word, ok := starlark.AsString(item)
		if _, isNumber := starlark.AsFloat(item); isNumber {
			word = item.String()
		} else if !ok {
			return nil, fmt.Errorf("got %.80s in a list of words", item)
		}
		all = append(all, word)
	}
	return all, nil
}

func list(words []string) *starlark.List {
	values := make([]starlark.Value, len(words))
	for i, word := range words {
		values[i] = starlark.String(word)
	}
	return starlark.NewList(values)
}

func command(value starlark.Value) ([]string, error) {
	args, err := words(value)
	if err == nil && len(args) == 0 {
		err = errors.New("a command needs at least one word")
	}
	return args, err
}

// unpack reads a built-in function's arguments, as starlark.UnpackArgs does.
type unpack func(pairs ...any) error

func builtins(here string, settings *search.Settings) starlark.StringDict {
	all := starlark.StringDict{"math": math.Module, "json": json.Module, "here": starlark.String(here)}
	for name, function := range map[string]func(*call, unpack) (starlark.Value, error){
		"run": run, "start": start, "find": find, "read": read, "write": write, "free_port": freePort,
		"setting": func(_ *call, arguments unpack) (starlark.Value, error) {
			var key string
			var usual starlark.Value
			if err := arguments("name", &key, "default", &usual); err != nil {
				return nil, err
			}
			if given := script.Setting(settings, key, usual); given != nil {
				return given, nil
			}
			return usual, nil
		},
	} {
		all[name] = starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, keywords []starlark.Tuple) (starlark.Value, error) {
			if name == "setting" && thread.CallFrame(1).Name != "<toplevel>" {
				return nil, errors.New("setting is for the top of the script, outside its functions")
			}
			return function(thread.Local("call").(*call), func(pairs ...any) error { return starlark.UnpackArgs(name, args, keywords, pairs...) })
		})
	}
	return all
}

func run(c *call, arguments unpack) (starlark.Value, error) {
	var line starlark.Value
	var stdin string
	check, seconds := true, 600
	if err := arguments("command", &line, "stdin?", &stdin, "check?", &check, "timeout?", &seconds); err != nil {
		return nil, err
	}
	args, err := command(line)
	if err != nil {
		return nil, err
	}
	stdout, stderr, err := proc.Tool{Args: args, Dir: c.dir, Stdin: []byte(stdin), Timeout: time.Duration(seconds) * time.Second}.Capture(c.ctx, 256<<20)
	status := 0
	switch exit := proc.Exited(err); {
	case exit != nil && exit.TimedOut:
		return nil, fmt.Errorf("%s did not end within %d s", exit.Name, seconds)
	case exit != nil && !check:
		stdout, stderr, status = exit.Stdout, exit.Stderr, exit.Status
	case exit != nil:
		return nil, fmt.Errorf("%s: %s\n    %.500s", exit.Name, exit.State, strings.ReplaceAll(exit.Stderr, "\n", "\n    "))
	case err != nil:
		return nil, err
	}
	return record(starlark.StringDict{"stdout": starlark.String(stdout), "stderr": starlark.String(stderr), "status": starlark.MakeInt(status)}), nil
}

func record(fields starlark.StringDict) *starlarkstruct.Struct {
	return starlarkstruct.FromStringDict(starlarkstruct.Default, fields)
}

func start(c *call, arguments unpack) (starlark.Value, error) {
	var line starlark.Value
	if err := arguments("command", &line); err != nil {
		return nil, err
	}
	args, err := command(line)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(c.ctx)
	c.stops = append(c.stops, stop)
	c.started.Go(func() {
		if _, err := (proc.Tool{Args: args, Dir: c.dir}).Run(ctx); err != nil && ctx.Err() == nil {
			fmt.Fprintln(os.Stderr, err)
		}
	})
	return starlark.None, nil
}

func find(_ *call, arguments unpack) (starlark.Value, error) {
	var pattern, text string
	if err := arguments("pattern", &pattern, "text", &text); err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, match := range compiled.FindAllStringSubmatch(text, -1) {
		found = append(found, match[min(1, len(match)-1)])
	}
	return list(found), nil
}

func read(c *call, arguments unpack) (starlark.Value, error) {
	var name string
	if err := arguments("path", &name); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(c.path(name))
	return starlark.String(data), err
}

func write(c *call, arguments unpack) (starlark.Value, error) {
	var name, text string
	if err := arguments("path", &name, "text", &text); err != nil {
		return nil, err
	}
	return starlark.None, os.WriteFile(c.path(name), []byte(text), 0o600)
}

func freePort(c *call, arguments unpack) (starlark.Value, error) {
	if err := arguments(); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(c.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return starlark.MakeInt(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}
