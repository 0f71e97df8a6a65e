package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/llvmtest"
)

var (
	shownCommand = regexp.MustCompile(`(?m)^ {4,}(passtune [a-z].*?)(?: +# .*)?$`)
	shownBudget  = regexp.MustCompile(`--budget \w+`)
	// These need hardware, a second machine, a failure or a committed recipe. Other tests make those up.
	needsMore = regexp.MustCompile(`--objective energy|\./host|board\.star|--listen|--cluster|--failure|COMPILER|verify`)
)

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
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir, path := t.TempDir(), "PATH="+binDir+":$PATH\n"
			found := shownCommand.FindAllStringSubmatch(string(text), -1)
			if llvmtest.Release() && found != nil {
				shell(t, dir, path+furnish, root, anyProgram, strings.Join(shownCommand.FindAllString(string(text), -1), "\n"))
			}
			for _, command := range found {
				line := command[1]
				switch {
				case !llvmtest.Release() || needsMore.MatchString(line):
					words := strings.SplitN(line, " ", 3)
					line = strings.Join(append(words[:2:2], append([]string{"--help"}, words[2:]...)...), " ")
				case strings.Contains(line, "rustc.star"):
					line = "cp rust.c main.c; " + line
				case strings.HasPrefix(line, "passtune learn --policy"):
					line += " --episodes 20"
				}
				shell(t, dir, path+shownBudget.ReplaceAllString(line, "--budget 20s"))
			}
		})
	}
}
