package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/passtune/passtune/internal/launch"
)

func ccCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "cc --recipe FILE COMPILER [ARGS...]",
		Short: "Apply a recipe inside your own build, as a compiler launcher",
		Long: "Run a compiler's command with the recipe applied to the files that it is for. Every other command passes\n" +
			"through as it is. 'tune --build' prints the line that adds this to your build.",
		Example: "  make CC='passtune cc --recipe /src/app/recipe.toml clang'\n" +
			"  cmake -DCMAKE_C_COMPILER_LAUNCHER='passtune;cc;--recipe;/src/app/recipe.toml' build",
		RunE: func(cmd *cobra.Command, command []string) error {
			if path == "" || len(command) == 0 {
				return errors.New("give --recipe FILE, and then the compiler with its arguments")
			}
			r, err := readRecipe(path)
			if errors.Is(err, os.ErrNotExist) {
				err = fmt.Errorf("%w; builds change folders, so name the recipe by its absolute path", err)
			}
			if err != nil {
				return failed(err)
			}
			return failed(launch.Run(cmd.Context(), r, command, func(text string) { fmt.Fprintln(os.Stderr, "passtune: warning:", text) }))
		},
	}
	cmd.Flags().StringVar(&path, "recipe", "", "the recipe `file`")
	cmd.Flags().SetInterspersed(false)
	return cmd
}
