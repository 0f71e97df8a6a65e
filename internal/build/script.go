package build

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/target"
)

// The files that rebuild.sh makes.
const (
	ObjectFile  = target.ObjectFile
	ProgramFile = "program"
)

// Stand-ins for the script's folders. No real path holds a NUL.
const (
	tmpDir  = "\x00tmp"
	outDir  = "\x00out"
	homeDir = "\x00home"
)

const scriptHead = `#!/bin/sh
# Builds the tuned code from the sources with stock %[2]s.
#
#   sh rebuild.sh [DIR]    writes to DIR, by default the current folder
#
# Set SOURCE_DIR or %[1]s_BIN if the sources or the tools have moved.
set -eu
unset CDPATH
mkdir -p -- "${1:-.}"
out=$(cd -- "${1:-.}" && pwd)
home=$(cd -- "$(dirname -- "$0")" && pwd)
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
[ -n "${%[1]s_BIN:-}" ] || %[1]s_BIN=%[3]s
if [ -z "${SOURCE_DIR:-}" ]; then
  SOURCE_DIR=$home/%s
  [ -e "$SOURCE_DIR"/%s ] || SOURCE_DIR=%s
fi
cd -P -- "$SOURCE_DIR"
export SOURCE_DATE_EPOCH="${SOURCE_DATE_EPOCH:-%d}"
`

// Script returns rebuild.sh for r, to be kept in the folder home beside its
// profile. Without a host it makes only the object.
func (b *Builder) Script(ctx context.Context, r recipe.Recipe, host *target.Host, home string) (string, error) {
	units, err := b.lower(ctx, r, Probes{})
	if err != nil {
		return "", err
	}
	toSources, err := filepath.Rel(home, b.program.Dir)
	if err != nil {
		return "", err
	}
	var script strings.Builder
	first, _ := filepath.Rel(b.program.Dir, b.program.Sources[0].File)
	fmt.Fprintf(&script, scriptHead, b.tc.Name(), b.tc.Stamp(r).TunedWith(), proc.Quote(b.tc.Bin), proc.Quote(toSources),
		proc.Quote(first), proc.Quote(b.program.Dir), b.program.Epoch)
	var commands []command
	if b.program.Plan == nil {
		commands = b.fileCommands(r, units, host)
	} else {
		commands = b.projectCommands(units, host, tmpDir, filepath.Join(outDir, ProgramFile))
	}
	for _, c := range commands {
		line, err := b.scriptCommand(ctx, c)
		if err != nil {
			return "", err
		}
		script.WriteString(line)
	}
	return script.String(), nil
}

// fileCommands returns those of the script for files that the user has listed. They begin with the target's own files.
func (b *Builder) fileCommands(r recipe.Recipe, units []unit, host *target.Host) (all []command) {
	files, object := b.program.Platform.Files, filepath.Join(outDir, ObjectFile)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		all = append(all, command{phase: writing, stdout: filepath.Join(tmpDir, name), prints: []byte(files[name])})
	}
	if host == nil {
		return append(all, b.commands(r.Link, units, host, tmpDir, object)...)
	}
	for _, args := range host.HarnessCommands(tmpDir) {
		all = append(all, command{args: args})
	}
	all = append(all, b.commands(r.Link, units, host, tmpDir, object)...)
	return append(all, command{args: host.LinkCommand([]string{object}, tmpDir, filepath.Join(outDir, ProgramFile))})
}

// checksum ignores the lines that name folders.
const checksum = "{ grep -v -e '^; ModuleID' -e '= !DIFile(' | cksum; }"

const guard = `
# The edits below go by position, so they fit only this very IR.
[ "$(%s <%s)" = %s ] || {
  printf '%%s\n' %s >&2
  exit 1
}
`

func (b *Builder) scriptCommand(ctx context.Context, c command) (string, error) {
	if c.phase == guarding {
		sum, err := proc.Tool{Args: []string{"/bin/sh", "-c", checksum}, Stdin: c.prints}.Run(ctx)
		complaint := c.args[0] + ", its headers or LLVM have changed since its loops were tuned; tune it again"
		return fmt.Sprintf(guard, checksum, scriptWord(c.args[1]), proc.Quote(strings.TrimSpace(string(sum))), proc.Quote(complaint)), err
	}
	if c.phase == writing {
		end := "END-" + memo.Sum(c.prints).String()[:8] // which no line of it is
		return fmt.Sprintf("\ncat >%s <<'%s'\n%s%[2]s\n", scriptWord(c.stdout), end, c.prints), nil
	}
	args, folders := slices.Clone(c.args), strings.NewReplacer(b.profileDir(), homeDir, b.program.Platform.Dir, tmpDir)
	for i, arg := range args {
		args[i] = folders.Replace(arg)
	}
	line := b.scriptLine(args)
	if c.stdout != "" {
		line = strings.TrimSuffix(line, "\n") + " >" + scriptWord(c.stdout) + "\n"
	}
	if c.dir != "" {
		dir := c.dir
		if inside, _ := filepath.Rel(b.program.Dir, dir); filepath.IsLocal(inside) {
			dir = "./" + inside
		}
		line = "\n(cd " + proc.Quote(dir) + exports(c.env) + " &&" + strings.TrimSuffix(line, "\n") + ")\n"
	}
	return line, nil
}

func exports(env []string) (text string) {
	for _, variable := range env {
		text += " && export " + proc.Quote(variable)
	}
	return text
}

func (b *Builder) scriptLine(args []string) string {
	const width = 100
	var text strings.Builder
	text.WriteString("\n")
	column := 0
	for i, arg := range args {
		word := scriptWord(arg)
		switch {
		case i == 0 && filepath.Dir(arg) == b.tc.Bin && proc.Quote(filepath.Base(arg)) == filepath.Base(arg):
			word = `"$` + b.tc.Name() + `_BIN/` + filepath.Base(arg) + `"`
		case i > 0 && column+len(word) > width && args[i-1] != "-mllvm" && args[i-1] != "-o" && args[i-1] != "-e":
			word, column = " \\\n  "+word, 0
		case i > 0:
			word = " " + word
		}
		text.WriteString(word)
		column += len(word)
	}
	return text.String() + "\n"
}

func scriptWord(arg string) string {
	if strings.Contains(arg, "\x00") {
		return `"` + strings.NewReplacer("\x00", "$", "$", `\$`, "`", "\\`", `"`, `\"`, `\`, `\\`).Replace(arg) + `"`
	}
	return proc.Quote(arg)
}
