package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/search"
	"github.com/passtune/passtune/internal/suggest"
)

// defineCode gives a script the program's functions and loops, and recipes that treat them.
func (s study) defineCode() {
	checked := func(function string) starlark.Bool {
		return starlark.Bool(!slices.Contains(s.Space.Unchecked, function))
	}
	var functions, loops []starlark.Value
	for _, f := range s.Functions {
		functions = append(functions, starlarkstruct.FromStringDict(starlark.String("function"), starlark.StringDict{
			"name": starlark.String(f.Name), "size": starlark.MakeInt(f.Size), "share": starlark.Float(f.Share),
			"calls": list(slices.Compact(slices.Sorted(slices.Values(f.Calls)))), "checked": checked(f.Name),
		}))
	}
	for _, l := range s.Loops {
		loops = append(loops, starlarkstruct.FromStringDict(starlark.String("loop"), starlark.StringDict{
			"name": starlark.String(l.Name.String()), "function": starlark.String(l.Function), "line": starlark.MakeInt(l.Start.Line),
			"depth": starlark.MakeInt(l.Depth), "size": starlark.MakeInt(l.Size), "trip_count": starlark.MakeInt(l.Trips),
			"share": starlark.Float(l.Share), "checked": checked(l.Function),
		}))
	}
	s.members["functions"], s.members["loops"], s.members["standard"] = starlark.NewList(functions), starlark.NewList(loops), &treated{study: s}
	s.define("changes", s.changes)
	s.define("auto", s.auto)
}

// treated is a script's recipe: the standard one with some changes.
type treated struct {
	study
	changes []func(recipe.Unit) recipe.Unit
}

func (t *treated) over(r recipe.Recipe) recipe.Recipe {
	u := r.Units[0]
	for _, change := range t.changes {
		u = change(u)
	}
	return r.WithUnit(0, u)
}

func (t *treated) recipe() recipe.Recipe { return t.over(t.Starts[0]) }

func (t *treated) with(changes ...func(recipe.Unit) recipe.Unit) (starlark.Value, error) {
	next := &treated{t.study, slices.Concat(t.changes, changes)}
	r := next.recipe()
	if err := r.Check(); err != nil || r.Safe() {
		return next, err
	}
	return nil, errors.New("newgvn needs sroa between it and reg2mem")
}

// The methods of starlark.HasAttrs.

func (t *treated) String() string        { return "<recipe>" }
func (t *treated) Type() string          { return "recipe" }
func (t *treated) Freeze()               {}
func (t *treated) Truth() starlark.Bool  { return true }
func (t *treated) Hash() (uint32, error) { return 0, errors.New("a recipe cannot be a key") }
func (t *treated) AttrNames() []string   { return slices.Sorted(maps.Keys(t.methods())) }

func (t *treated) Attr(name string) (starlark.Value, error) {
	if method, ok := t.methods()[name]; ok {
		return builtin(name, method), nil
	}
	return nil, nil
}

func (t *treated) methods() map[string]func(call) (starlark.Value, error) {
	return map[string]func(call) (starlark.Value, error){"apply": t.apply, "mark": t.mark, "hint": t.hint, "restructure": t.restructure}
}

// names is an argument that selects functions or loops: one, or a list, as values or by name.
type names []string

// Unpack is starlark.Unpacker.
func (n *names) Unpack(value starlark.Value) error {
	switch v := value.(type) {
	case starlark.String:
		*n = append(*n, string(v))
	case *starlarkstruct.Struct:
		name, _ := v.Attr("name")
		return n.Unpack(name)
	case starlark.Iterable:
		for item := range starlark.Elements(v) {
			if _, nested := item.(starlark.Iterable); nested {
				return errors.New("got a list of lists")
			} else if err := n.Unpack(item); err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("got %s, want a name, a function, a loop or a list of them", value.Type())
	}
	return nil
}

func (s study) functions(wanted names) ([]string, error) {
	var all []string
	for _, f := range s.Functions {
		all = append(all, f.Name)
	}
	for _, name := range wanted {
		if len(all) == 0 {
			return nil, errors.New("with --scope module, no function gets a treatment of its own")
		} else if !slices.Contains(all, name) {
			return nil, fmt.Errorf("there is no function %q%s", name, suggest.Hint(name, all))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(wanted))), nil
}

// loops leaves out those that no workload checks, or that have a pragma.
func (s study) loops(wanted names) (found []recipe.LoopName, err error) {
	for _, name := range wanted {
		i := slices.IndexFunc(s.Loops, func(l search.Loop) bool { return l.Name.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no loop %q among study.loops", name)
		} else if l := s.Loops[i]; !l.Directed && !slices.Contains(s.Space.Unchecked, l.Function) {
			found = append(found, l.Name)
		}
	}
	return found, nil
}

func (t *treated) apply(c call) (starlark.Value, error) {
	var wanted, items names
	var early bool
	if err := c.unpack("functions", &wanted, "passes", &items, "early?", &early); err != nil {
		return nil, err
	}
	functions, err := t.functions(wanted)
	if err != nil {
		return nil, err
	}
	stage, err := t.Frame.Stage(recipe.Sequence(items), functions)
	switch {
	case err != nil || len(stage.Functions) == 0:
		return t, err
	case early:
		return t.with(func(u recipe.Unit) recipe.Unit { return u.WithEarly(stage) })
	}
	return t.with(func(u recipe.Unit) recipe.Unit { return u.WithLast(stage) })
}

func (t *treated) mark(c call) (starlark.Value, error) {
	var wanted names
	var attribute string
	if err := c.unpack("functions", &wanted, "attribute", &attribute); err != nil {
		return nil, err
	}
	functions, err := t.functions(wanted)
	if err != nil || len(functions) == 0 {
		return t, err
	} else if attribute == recipe.FramePointer && !t.Space.FreeFrame {
		return nil, errors.New("the flags, or inline assembly, decide on the frame pointer here")
	}
	return t.with(func(u recipe.Unit) recipe.Unit { return u.WithAttribute(attribute, functions...) })
}

func (t *treated) hint(c call) (starlark.Value, error) {
	var wanted names
	var hints recipe.Hints
	var distribute bool
	err := c.unpack("loops", &wanted, "unroll?", &hints[recipe.Unroll], "width?", &hints[recipe.Width], "interleave?", &hints[recipe.Interleave],
		"jam?", &hints[recipe.Jam], "distribute?", &distribute, "align?", &hints[recipe.Align])
	if err != nil {
		return nil, err
	} else if distribute {
		hints[recipe.Distribute] = 1
	}
	loops, err := t.loops(wanted)
	if err != nil {
		return nil, err
	}
	jamming, err := t.Space.Catalogue.Read(recipe.Jamming)
	if err != nil {
		return nil, err
	}
	return t.with(func(u recipe.Unit) recipe.Unit {
		for _, name := range loops {
			all := u.HintsOf(name)
			for hint, value := range hints {
				if value != 0 {
					all[hint] = value
				}
			}
			if u = u.WithHints(name, all); hints[recipe.Jam] > 0 {
				u = u.WithEarly(recipe.Stage{Functions: []string{name.Function}, Passes: jamming.Joined()})
			}
		}
		return u
	})
}

func (t *treated) restructure(c call) (starlark.Value, error) {
	var wanted, options names
	pass := recipe.Polly
	if err := c.unpack("loops", &wanted, "with_pass?", &pass, "options?", &options); err != nil {
		return nil, err
	}
	stage, err := t.Space.Restructuring(pass, options)
	if err != nil {
		return nil, err
	}
	if stage.Nests, err = t.loops(wanted); err != nil || len(stage.Nests) == 0 {
		return t, err
	}
	for _, name := range stage.Nests {
		stage.Functions = append(stage.Functions, name.Function)
	}
	return t.with(func(u recipe.Unit) recipe.Unit { return u.WithEarly(stage) })
}

func (s study) changes(c call) (starlark.Value, error) {
	before, after := candidate{study: s}, candidate{study: s}
	if err := c.unpack("before", &before, "after", &after); err != nil {
		return nil, err
	}
	results, err := s.try(c, before.Recipe, after.Recipe)
	return starlark.Bool(results[0].Object != results[1].Object), err
}

// auto ends the script, and has the default strategy go on with a recipe's changes held in place.
func (s study) auto(c call) (starlark.Value, error) {
	from := &treated{study: s}
	var fixed names
	if err := c.unpack("recipe?", &from, "fix?", &fixed); err != nil {
		return nil, err
	}
	var loops []recipe.LoopName
	fixed = slices.DeleteFunc(fixed, func(name string) bool {
		found, err := s.loops(names{name})
		loops = append(loops, found...)
		return err == nil
	})
	functions, err := s.functions(fixed)
	if err != nil {
		return nil, err
	}
	s.HandOver(from.over, functions, append(loops, from.recipe().Units[0].LoopNames()...))
	return nil, errOver
}
