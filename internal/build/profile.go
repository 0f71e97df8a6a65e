package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/passtune/passtune/internal/recipe"
)

func (b *Builder) profileDir() string { return filepath.Join(b.scratch.Dir, "profiles") }

// ProfilePath returns where the profile that a recipe names is kept.
func (b *Builder) ProfilePath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(b.profileDir(), name)
}

// AddProfile keeps a profile for the recipes that name it.
func (b *Builder) AddProfile(name string, data []byte) error {
	if err := os.MkdirAll(b.profileDir(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(b.ProfilePath(name), data, 0o600)
}

// Pipeline returns the passes that clang runs for a standard build, cut where it
// has read the profile if there is one.
func (b *Builder) Pipeline(ctx context.Context, level, profile string) (fixed, rest recipe.Pipeline, err error) {
	flags := b.program.Flags
	if profile != "" {
		flags = append(slices.Clip(flags), "-fprofile-use="+b.ProfilePath(profile))
	}
	printed, err := b.tc.Pipeline(ctx, level, flags)
	fixed, rest = recipe.CutAtProfile(printed)
	return fixed, rest, err
}

// lowerProfile has u read the recipe's profile. Where clang does not do it all, each
// source reads it before any merging, which would change names and control flow.
func (b *Builder) lowerProfile(ctx context.Context, u *unit, r recipe.Recipe, staged bool) error {
	if r.Profile == "" {
		return nil
	}
	path := b.ProfilePath(r.Profile)
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("the recipe's profile, which belongs beside it: %w", err)
	}
	if !staged && r.Link != recipe.Merge {
		u.flags = append(u.flags, "-fprofile-use="+path, "-Wno-backend-plugin")
		return nil
	}
	fixed, _, err := b.Pipeline(ctx, u.level, r.Profile)
	u.profile, u.toProfile = path, fixed.String()
	return err
}
