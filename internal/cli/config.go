package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/suggest"
	"github.com/passtune/passtune/internal/textfile"
)

// configFile is read from the current folder. Its keys are the flags' names,
// with files and flags for the arguments before and after "--".
const configFile = "passtune.toml"

// Limits on files that users write. A recipe has some 100 kB for each large source.
const (
	maxConfigBytes    = 4 << 20
	maxRecipeBytes    = 64 << 20
	maxPipelinesBytes = 256 << 20
)

// line is one of a file that holds something, without its comment.
type line struct{ place, text string }

func readLines(path string) ([]line, error) {
	text, err := textfile.Read(path, maxPipelinesBytes)
	return splitLines(path, text), err
}

func splitLines(path, text string) (lines []line) {
	for i, text := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		text, _, _ = strings.Cut(text, "#")
		if text = strings.TrimSpace(text); text != "" {
			lines = append(lines, line{fmt.Sprintf("%s line %d", path, i+1), text})
		}
	}
	return lines
}

// arguments are the configuration's settings that are not flags.
type arguments struct{ files, flags []string }

// applyConfig gives each flag that the command line leaves out its value from the
// configuration file, if there is one.
func applyConfig(cmd *cobra.Command) (arguments, error) {
	text, err := textfile.Read(configFile, maxConfigBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return arguments{}, nil
	} else if err != nil {
		return arguments{}, err
	}
	var settings map[string]any
	if err := toml.Unmarshal([]byte(text), &settings); err != nil {
		return arguments{}, fmt.Errorf("%s: %w", configFile, recipe.ExplainTOML(err))
	}
	known := []string{"files", "flags"}
	for _, sibling := range cmd.Root().Commands() {
		sibling.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, f.Name) })
	}
	var args arguments
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		name := strings.ReplaceAll(key, "_", "-")
		if !slices.Contains(known, name) {
			return arguments{}, fmt.Errorf("%s: unknown key %q%s", configFile, key, suggest.Hint(name, known))
		}
		if err := applySetting(cmd.Flags().Lookup(name), name, settings[key], &args); err != nil {
			return arguments{}, fmt.Errorf("%s: %s: %w", configFile, key, err)
		}
	}
	return args, nil
}

func applySetting(flag *pflag.Flag, name string, setting any, args *arguments) (err error) {
	list, isList := setting.([]any)
	if !isList {
		list = []any{setting}
	}
	values := make([]string, len(list))
	for i, value := range list {
		switch value.(type) {
		case string, bool, int64, float64:
			values[i] = fmt.Sprint(value)
		default:
			return errors.New("write a string, a number, true or false, or a list of these")
		}
	}
	switch {
	case name == "files":
		args.files = values
		return nil
	case name == "flags" && isList:
		args.flags = values
		return nil
	case name == "flags":
		args.flags, err = shellWords(values[0])
		return err
	case flag == nil || flag.Changed: // another command's, or given on the command line
		return nil
	case name == "objective" || name == "pool":
		values = []string{strings.Join(values, ",")}
	case len(values) != 1 && flag.Value.Type() != "stringArray" && flag.Value.Type() != "stringSlice":
		return errors.New("takes one value, not a list")
	}
	for _, value := range values {
		if err := flag.Value.Set(value); err != nil {
			return fmt.Errorf("%q is no valid %s: %w", value, flag.Value.Type(), err)
		}
	}
	flag.Changed = true
	return nil
}

// shellWords splits text as sh would, with quotes and variables.
func shellWords(text string) ([]string, error) {
	var words []*syntax.Word
	for word, err := range syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).WordsSeq(strings.NewReader(text)) {
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return expand.Fields(&expand.Config{Env: expand.ListEnviron(os.Environ()...)}, words...)
}
