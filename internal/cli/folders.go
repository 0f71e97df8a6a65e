package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/passtune/passtune/internal/study"
)

// programIn reads a folder's configuration under the flags of the command line, which register gives
// to another command. files, if there are any, are the program's.
func programIn(folder string, files []string, given *cobra.Command, clangFlags []string, register func(*cobra.Command) *tuneFlags) (p study.Program, err error) {
	home, err := os.Getwd()
	if err == nil && len(files) == 0 {
		_, err = os.Stat(filepath.Join(folder, configFile))
	}
	if err == nil {
		p.Dir, err = filepath.Abs(folder)
	}
	if err != nil {
		return p, err
	}
	var line []string
	given.Flags().Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if path, _ := filepath.Abs(value); (f.Name == "pool" || f.Name == "llvm" || f.Name == "knowledge") && exists(path) {
				value = path
			}
			line = append(line, "--"+f.Name+"="+value)
		}
	})
	if line = append(line, files...); len(clangFlags) > 0 {
		line = append(append(line, "--"), clangFlags...)
	}
	cmd := &cobra.Command{Hidden: true}
	own := register(cmd)
	cmd.SetContext(given.Context())
	given.Root().AddCommand(cmd)
	defer given.Root().RemoveCommand(cmd)
	if err = errors.Join(cmd.ParseFlags(line), os.Chdir(p.Dir)); err == nil {
		err = own.completeStudy(cmd, cmd.Flags().Args())
	}
	p.Name, p.Config = filepath.Clean(folder), own.study
	if len(files) > 0 {
		p.Name = filepath.Base(files[0])
	} else if filepath.IsAbs(folder) || strings.HasPrefix(p.Name, ".") {
		p.Name = filepath.Base(p.Dir)
	}
	return p, errors.Join(err, os.Chdir(home))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
