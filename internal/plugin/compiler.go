package plugin

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/passtune/passtune/internal/recipe"
)

// Compiler is a script that says what to search, and which commands apply it.
type Compiler struct {
	*Script
	Version string // with the compiler's name
	Options []recipe.OptionRow
	Passes  []string
}

var plainName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// LoadCompiler loads one.
func LoadCompiler(ctx context.Context, spec string) (_ *Compiler, err error) {
	c := &Compiler{}
	if c.Script, err = load(ctx, spec, "compile"); err != nil {
		return nil, err
	}
	version, _ := starlark.AsString(c.globals["version"])
	if c.Version, _, _ = strings.Cut(strings.TrimSpace(version), "\n"); c.Version == "" {
		return nil, c.misdeclared("version", `"NAME 1.2", or what the compiler prints for that`)
	}
	if c.Passes, err = c.texts("passes"); err != nil {
		return nil, err
	}
	entries, names, ok := dictionary(c.globals["options"])
	for _, name := range names {
		values, err := words(entries[name])
		ok = ok && err == nil
		row := recipe.OptionRow{Name: recipe.OptionName(name), Weights: recipe.Weights{4, 4}, Codegen: true, Forms: []string{"-" + name}}
		for i, value := range values {
			row.Forms = append(row.Forms[:i], "-"+name+"="+value)
		}
		c.Options = append(c.Options, row)
	}
	if !ok || len(names)+len(c.Passes) == 0 {
		return nil, c.misdeclared("options", `{"SWITCH": [], "NAME": [VALUE, VALUE]}, or passes = ["NAME"]`)
	}
	for _, name := range slices.Concat(names, c.Passes) {
		if !plainName.MatchString(name) {
			return nil, fmt.Errorf("%s: the name %q must start with a letter, and have only letters, digits and - _ . ; compile turns it into flags", c.file.Name, name)
		}
	}
	return c, nil
}

// Commands returns those that compile a source into an object, with options as a recipe has them.
func (c *Compiler) Commands(ctx context.Context, source, object, level string, options, passes []string) (commands [][]string, err error) {
	chosen := starlark.NewDict(len(options))
	for _, option := range options {
		var setting starlark.Value = starlark.True
		name, value, valued := strings.Cut(option[1:], "=")
		if valued {
			setting = starlark.String(value)
		}
		_ = chosen.SetKey(starlark.String(name), setting) // it is new, and strings can be hashed
	}
	running := &call{ctx: ctx}
	defer running.end()
	result, err := c.invoke(running, "compile", starlark.String(source), starlark.String(object), starlark.String(level), chosen, list(passes))
	if err != nil {
		return nil, err
	}
	lines, ok := result.(*starlark.List)
	for i := 0; ok && i < lines.Len(); i++ {
		args, err := command(lines.Index(i))
		commands, ok = append(commands, args), err == nil
	}
	if !ok || len(commands) == 0 {
		return nil, fmt.Errorf("%s: compile must return a list of commands, each a list of words, and not %.80s", c.file.Name, result)
	}
	return commands, nil
}
