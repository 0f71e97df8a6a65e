package e2e

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/passtune/passtune/internal/llvmtest"
)

// Each study is killed up to five times, and must then end as an undisturbed one does.
func TestKillAtRandomMoments(t *testing.T) {
	t.Parallel()
	p, began := newProject(t, newestLLVM(t)), time.Now()
	p.run(p.tune("--evaluations", "40", "--out", "undisturbed"))
	took, random := time.Since(began), rand.New(rand.NewPCG(1, 0))
	for left := map[bool]int{false: 3, true: 50}[llvmtest.Release()]; left > 0; {
		p.check(os.RemoveAll(filepath.Join(p.dir, "passtune-out")))
		for range min(5, left) {
			var said bytes.Buffer
			cmd, after := p.tune("--evaluations", "40"), time.Duration(random.Float64()*0.9*float64(took))
			cmd.Stderr = &said
			p.start(cmd)
			time.Sleep(after)
			helpers := children(cmd, "")
			_ = cmd.Process.Kill()
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() > 0 {
				t.Fatal(&said)
			} else if !cmd.ProcessState.Exited() {
				left--
			}
			if p.awaitTidy(helpers); p.result().Format != 0 {
				p.run(exec.Command(filepath.Join(p.dir, "passtune-out/program")))
			}
		}
		p.run(p.tune("--evaluations", "40"))
		for _, name := range []string{"recipe.toml", "program"} {
			if !bytes.Equal(p.read("passtune-out/"+name), p.read("undisturbed/"+name)) {
				t.Fatal(name, "differs, with", left, "kills to go")
			}
		}
	}
}
