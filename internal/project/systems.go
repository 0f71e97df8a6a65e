package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
)

// ApplyCommand returns the command that has a build use a recipe. launcher is passtune cc
// with its flags.
func (p *Plan) ApplyCommand(launcher []string, cc, cxx string) string {
	var cmake, variables []string
	for _, language := range []struct{ name, cmake, variable, compiler string }{{"c", "C", "CC", cc}, {"c++", "CXX", "CXX", cxx}} {
		if slices.ContainsFunc(p.Compiles, func(c Compile) bool { return c.Language == language.name }) {
			var words []string
			for _, word := range append(slices.Clip(launcher), language.compiler) {
				words = append(words, proc.Quote(word))
			}
			variables = append(variables, language.variable+"="+proc.Quote(strings.Join(words, " ")))
			cmake = append(cmake, fmt.Sprintf("-DCMAKE_%s_COMPILER_LAUNCHER=%s", language.cmake, proc.Quote(strings.Join(launcher, ";"))))
		}
	}
	if dir := above(p.Compiles[0].Dir, "CMakeCache.txt"); dir != "" {
		return fmt.Sprint("cmake ", strings.Join(cmake, " "), " ", proc.Quote(dir))
	} else if dir := above(p.Compiles[0].Dir, "meson-private"); dir != "" {
		return fmt.Sprint(strings.Join(variables, " "), " meson setup NEW-FOLDER")
	}
	return "make " + strings.ReplaceAll(strings.Join(variables, " "), "$", "$$")
}

// above returns the nearest folder, from dir upward, that holds a file.
func above(dir, name string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return dir
		}
	}
	return ""
}

// NameFrom returns what a recipe calls the compile's source, in a project at root. One that CMake
// or Meson has generated is named from their folder, whose own name differs from build to build.
func (c Compile) NameFrom(root string) string {
	for marker, description := range map[string]string{"CMakeCache.txt": "CMakeLists.txt", "meson-private": "meson.build"} {
		if dir := above(filepath.Dir(c.File()), marker); dir != "" && above(dir, description) != dir && strings.HasPrefix(c.Dir+"/", dir+"/") {
			root = dir
		}
	}
	return recipe.FileName(root, c.File())
}
