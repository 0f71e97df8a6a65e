package e2e

import (
	"debug/elf"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passtune/passtune/internal/llvmtest"
)

func shell(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", append([]string{"-ec", script, "bash"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return string(out)
}

const tuneCalc = `passtune tune --evaluations 8 --budget 5m && echo '6*7' | passtune-out/program | grep 42`

func TestPackagesWorkOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shell(t, "..", `scripts/package "$1" "$(go env GOARCH)"`, dir)
	shell(t, dir, `dpkg-deb -x *.deb deb && tar xzf *.tar.gz && diff -r deb/usr passtune`)
	file, err := elf.Open(filepath.Join(dir, "deb/usr/bin/passtune"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	needed, _ := file.ImportedLibraries()
	if others := slices.DeleteFunc(needed, func(name string) bool {
		return slices.Contains([]string{"libc.so.6", "libdl.so.2", "libpthread.so.0"}, name)
	}); len(others) > 0 {
		t.Errorf("it needs %s beside glibc", others)
	}
	out := shell(t, dir, `PATH=$PWD/deb/usr/bin:$PATH; cd deb/usr/share; passtune --version; zcat man/man1/passtune-tune.1.gz
		bash -n bash-completion/completions/passtune; passtune __complete inj; cd doc/passtune/examples/calc; `+tuneCalc)
	for _, want := range []string{"passtune version ", "--objective", "inject\tFlip bits", "passes every workload"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
	if llvmtest.Release() {
		root, _ := filepath.Abs("..")
		shell(t, dir, `git clone -q "file://$1" clone && make -C clone build && cp -R clone/bin clone/examples/calc . && rm -rf clone
			PATH=$PWD/bin:$PATH; cd calc; `+tuneCalc, root)
	}
}
