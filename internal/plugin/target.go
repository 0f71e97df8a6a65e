package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"go.starlark.net/starlark"

	"github.com/passtune/passtune/internal/metric"
)

// Target is a script that runs programs.
type Target struct {
	*Script
	Base      string   // the built-in target that they are built for; "" for the host
	Flags     []string // more for clang
	Devices   []string
	Exclusive bool
}

// LoadTarget loads one.
func LoadTarget(ctx context.Context, spec string) (t Target, err error) {
	if t.Script, err = load(ctx, spec, "execute"); err != nil {
		return t, err
	}
	if base := t.globals["base"]; base != nil {
		var ok bool
		if t.Base, ok = starlark.AsString(base); !ok {
			return t, t.misdeclared("base", `"cortex-m4", or the name of another target`)
		}
	}
	t.Exclusive = t.globals["exclusive"] == nil || bool(t.globals["exclusive"].Truth())
	var badFlags, badDevices error
	t.Flags, badFlags = t.texts("flags")
	t.Devices, badDevices = t.texts("devices")
	return t, errors.Join(badFlags, badDevices, t.declare(map[string]metric.Metric{"exact": {Exact: true, Counted: true, Speed: true}, "noisy": {Timed: true}}))
}

// Execute has the script run an image. It copies the program's output, adds the figures to
// the file report, and returns the program's status.
func (t Target) Execute(ctx context.Context, image, report string, arguments []string, output io.Writer) (status int, err error) {
	c := &call{ctx: ctx}
	defer c.end()
	result, err := t.invoke(c, "execute", starlark.String(image), list(arguments))
	if err != nil {
		return 0, err
	}
	values, entries, missing := t.figuresIn("execute", result)
	printed, ok := starlark.AsString(entries["output"])
	if entries != nil && (!ok || entries["status"] != nil && starlark.AsInt(entries["status"], &status) != nil || status&255 != status) {
		return 0, fmt.Errorf(`%s: execute must return {"output": TEXT, "status": 0 to 255}, with its figures`, t.file.Name)
	}
	if _, err := io.WriteString(output, printed); err != nil || missing != nil && status == 0 { // a program that crashed may have no figures
		return 0, errors.Join(err, missing)
	}
	file, err := os.OpenFile(report, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	for name, value := range values {
		_, unwritten := fmt.Fprintln(file, name, value)
		err = errors.Join(err, unwritten)
	}
	return status, errors.Join(err, file.Close())
}
