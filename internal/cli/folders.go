package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/passtune/passtune/internal/study"
	"github.com/passtune/passtune/internal/toolchain"
)

// lineOf returns the flags that were given, on the command line or in the configuration, as arguments. Paths of
// things that programs share are made absolute.
func lineOf(cmd *cobra.Command, keep func(name string) bool) (line []string) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for i := 0; i < len(values) && f.Changed && keep(f.Name); i++ {
			value := values[i]
			if f.Name == "pool" || f.Name == "llvm" || f.Name == "knowledge" {
				value = anchored(value)
			}
			line = append(line, "--"+f.Name+"="+value)
		}
	})
	return line
}

// programLine returns those that describe the program.
func programLine(cmd *cobra.Command) []string {
	describing := &cobra.Command{}
	new(programFlags).register(describing)
	return lineOf(cmd, func(name string) bool {
		return name == "no-profile" || describing.Flags().Lookup(name) != nil && name != "json" && name != "jobs"
	})
}

// parseIn reads the arguments of a study in a folder, for a command that register gives its flags.
func parseIn(dir string, line []string, given *cobra.Command, register func(*cobra.Command) *tuneFlags) (study.Config, error) {
	home, err := os.Getwd()
	if err != nil {
		return study.Config{}, err
	}
	cmd := &cobra.Command{Hidden: true}
	own := register(cmd)
	cmd.SetContext(given.Context())
	given.Root().AddCommand(cmd)
	defer given.Root().RemoveCommand(cmd)
	if err = errors.Join(cmd.ParseFlags(line), os.Chdir(dir)); err == nil {
		err = own.completeStudy(cmd, cmd.Flags().Args())
	}
	return own.study, errors.Join(err, os.Chdir(home))
}

func withArguments(line, files, clangFlags []string) []string {
	for _, file := range files {
		if strings.HasPrefix(file, "-") {
			file = "./" + file
		}
		line = append(line, file)
	}
	if len(clangFlags) > 0 {
		line = append(append(line, "--"), clangFlags...)
	}
	return line
}

// programIn reads a folder's configuration under the flags of the command line. files, if there are any, are the program's.
func programIn(folder string, files []string, given *cobra.Command, clangFlags []string, register func(*cobra.Command) *tuneFlags) (p study.Program, err error) {
	if len(files) == 0 {
		_, err = os.Stat(filepath.Join(folder, configFile))
	}
	if err == nil {
		p.Dir, err = filepath.Abs(folder)
	}
	if err != nil {
		return p, err
	}
	if p.Name = filepath.Clean(folder); len(files) > 0 {
		p.Name = filepath.Base(files[0])
	} else if filepath.IsAbs(folder) || strings.HasPrefix(p.Name, ".") {
		p.Name = filepath.Base(p.Dir)
	}
	p.Config, err = parseIn(p.Dir, withArguments(lineOf(given, func(string) bool { return true }), files, clangFlags), given, register)
	return p, err
}

// recordedProgram returns that of the study in a folder, with its first objective, and with more flags after its own.
func recordedProgram(given *cobra.Command, folder string, f study.Finished, more ...string) (p study.Program, err error) {
	if p.Dir, err = f.Home(folder); err != nil {
		return p, failed(err)
	}
	llvm := f.LLVM
	if own, err := toolchain.Find(given.Context(), os.Getenv("PASSTUNE_LLVM")); err == nil && own.Version == llvm {
		llvm = own.Bin
	}
	line := slices.Concat([]string{"--llvm=" + llvm}, f.Invocation.Flags, []string{"--objective=" + f.Objective}, more)
	p.Config, err = parseIn(p.Dir, withArguments(line, f.Invocation.Files, f.Invocation.Clang), given, func(cmd *cobra.Command) *tuneFlags {
		t := &tuneFlags{recorded: true}
		t.registerStudy(cmd)
		return t
	})
	p.Config.Eval.Program.Record, p.Config.Eval.Exclude = study.ReadBuild(folder), folder
	return p, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// anchored makes a flag's value absolute if it is a path, so that it holds in another folder.
func anchored(value string) string {
	if path, _ := filepath.Abs(value); value != "" && exists(path) {
		return path
	}
	return value
}
