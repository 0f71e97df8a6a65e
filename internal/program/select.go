package program

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/passtune/passtune/internal/cmdline"
	"github.com/passtune/passtune/internal/project"
)

// matches reports whether a pattern names a file or a folder above it. A relative one may
// start at any depth.
func matches(pattern, root, file string) bool {
	whole := cmdline.Abs(root, pattern)
	if file == whole || strings.HasPrefix(file, whole+"/") {
		return true
	}
	if pattern = filepath.Clean(pattern); strings.HasPrefix(pattern, "../") {
		pattern = whole
	} else if !filepath.IsAbs(pattern) {
		pattern, file = "**/"+pattern, strings.TrimPrefix(file, root+"/")
	}
	return doublestar.MatchUnvalidated(pattern+"/**", file)
}

func (spec Spec) selects(root, file string) bool {
	fits := func(pattern string) bool { return matches(pattern, root, file) }
	return (len(spec.Include) == 0 || slices.ContainsFunc(spec.Include, fits)) && !slices.ContainsFunc(spec.Exclude, fits)
}

// checkPatterns refuses one that names nothing, which is most likely a slip.
func (spec Spec) checkPatterns(p *Program) error {
	for _, pattern := range slices.Concat(spec.Include, spec.Exclude) {
		if !slices.ContainsFunc(slices.Concat(p.Plan.Compiles, p.Plan.Unused), func(c project.Compile) bool { return matches(pattern, p.Dir, c.File()) }) {
			return fmt.Errorf("--include or --exclude %s matches no file that the build compiles, such as %s", pattern, p.Plan.Compiles[0].File())
		}
	}
	return nil
}
