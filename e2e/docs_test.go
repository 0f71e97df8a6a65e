package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/llvmtest"
)

var shownCommand = regexp.MustCompile(`(?m)^ {4,}(passtune [a-z].*?)(?: +# .*)?$`)

// standIns rewrite the commands that need more than a folder of sources: hardware, a second machine, a failure,
// a committed recipe or much time. $0 is the text that was found.
var standIns = [][2]string{
	{`--budget \w+`, "--budget 20s"},
	{`^passtune learn --policy.*`, "$0 --episodes 20"},
	{`.*rustc\.star`, "cp rust.c main.c; $0"},
	{`--objective energy`, "$0 --meter 'date +%s.%N'"},
	{`.*'\./host`, "echo 'grep -c entry $$1; echo kernel 1' >host; chmod +x host; $0"},
	{`:server=localhost:3333`, ""}, // the script then starts QEMU
	{`--listen :4222$`, `--listen $$address & coordinator=$$!`},
	{`(.*)build1:4222$`, `while [ ! -s passtune/cluster.key ]; do kill -0 $$coordinator; sleep 0.2; done
		${1}$$address & worker=$$!; wait $$coordinator; kill $$worker`},
	{`/src/app/(recipe.toml) COMPILER ARGS\.\.\.`, "passtune-out/$1 clang -O2 -c main.c"},
	{`^passtune verify --recipe recipe.toml (.*)`, `passtune tune --objective size --evaluations 30 $1; cp passtune-out/recipe.toml .; $0`},
	{`.*--failure (\S+)`, `mkdir -p passtune-out/failures; cp crash.toml passtune-out/failures/$1.toml; $0`},
}

// Each file is a program by itself, and links with any of the others.
const anyProgram = `#include <stdio.h>
#define ANY __attribute__((weak))
ANY volatile unsigned rounds = 3000;
ANY unsigned mix(unsigned x) { return x * 31 + (x >> 3); }
ANY __attribute__((noinline, used)) unsigned parse(unsigned x) { for (unsigned i = 0; i < 4; i++) x = x * x + i; return x; }
ANY unsigned multiply(unsigned x) { for (unsigned i = 0; i < rounds; i++) x = mix(x) + i; return x; }
ANY int main(void) { printf("%u\n", parse(multiply(NUMBER))); }
`

const furnish = `
mkdir -p include src codec parser studies build
n=0
for f in main parser solver codec check kernel app src/a src/b src/c src/new codec/main parser/main; do
  n=$((n + 1)); printf '#define NUMBER %d\n%s' $n "$2" >$f.c
done
touch sample.txt input input.txt scene.txt
printf 'evaluations = 4\n' >passtune.toml
for d in codec parser; do printf 'files = ["main.c"]\nobjective = "size"\nevaluations = 4\n' >$d/passtune.toml; done
printf 'app: main.o\n\t$(CC) main.o -o app\nclean:\n\trm -f app main.o\nCFLAGS = -O2\n' >Makefile
printf '[{"directory": "%s", "command": "clang -O2 -c main.c"}]' "$PWD" >build/compile_commands.json
echo sroa,gvn >good.txt
printf "format = 1\n[[unit]]\nlevel = 'O2'\n[[unit.stage]]\npasses = 'sroa,trigger-crash-function'\n" >crash.toml
echo 'MEMORY { flash (rx) : ORIGIN = 0, LENGTH = 1M  ram (rw) : ORIGIN = 0x20000000, LENGTH = 128K }' | cat - "$1"/internal/platform/*/sections.ld >board.ld
cp "$1"/examples/*/*.star "$1"/examples/gpu/*.c[lu] "$1"/examples/rust/runs.rs .
cp "$1"/examples/rust/main.c rust.c
case $3 in *studies/*) passtune tune --objective size --strategy random --out studies/one main.c ;; esac
case $3 in *" passtune-out"* | *codec/passtune-out*)
  for d in . codec parser; do (cd $d && passtune tune --objective size main.c); done ;;
esac
`

// A page's commands run in their order, in one folder. In CI, only their flags are read.
func TestDocumentedCommands(t *testing.T) {
	root, _ := filepath.Abs("..")
	llvm := newestLLVM(t).Bin
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir, script := t.TempDir(), "PATH="+binDir+":"+llvm+":$PATH XDG_CONFIG_HOME=$PWD address="+freeAddress()+"; export XDG_CONFIG_HOME\n"
			if shown := shownCommand.FindAllString(string(text), -1); llvmtest.Release() && shown != nil {
				shell(t, dir, script+furnish, root, anyProgram, strings.Join(shown, "\n"))
			}
			for _, command := range shownCommand.FindAllStringSubmatch(string(text), -1) {
				script += runnable(command[1]) + "\n"
			}
			shell(t, dir, "set -x; "+script)
		})
	}
}

func runnable(line string) string {
	if !llvmtest.Release() {
		return strings.Join(slices.Insert(strings.SplitN(line, " ", 3), 2, "--help"), " ")
	}
	for _, s := range standIns {
		line = regexp.MustCompile(s[0]).ReplaceAllString(line, s[1])
	}
	return line
}
