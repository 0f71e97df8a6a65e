package toolchain

import (
	"context"

	"github.com/passtune/passtune/internal/plugin"
	"github.com/passtune/passtune/internal/recipe"
)

// ByFlags reports whether a choice of compiler names one that is driven by its flags, and gives no IR.
func ByFlags(choice string) bool { return plugin.Named(choice) || IsGCC(choice) }

func openDriver(ctx context.Context, spec string) (*Toolchain, error) {
	t, err := openGCC(ctx, "gcc")
	if err == nil {
		t.Driver, err = plugin.LoadCompiler(ctx, spec)
	}
	return t, err
}

// driverCatalogue has a script's passes as a flat list.
func (t *Toolchain) driverCatalogue() recipe.Catalogue {
	c := recipe.Catalogue{Passes: map[string][]recipe.Kind{}, Options: map[string]bool{}}
	for _, name := range t.Driver.Passes {
		c.Passes[name] = []recipe.Kind{recipe.ModuleKind}
	}
	for _, row := range t.Driver.Options {
		c.Options[row.Name] = true
	}
	return c
}
