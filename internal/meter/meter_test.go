package meter

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const wrapsAt = 262143328850

// powercapTree lays out zones as the kernel does: nested under devices, and linked side by side in the class.
func powercapTree(t *testing.T) (class string, set func(zone string, microjoules uint64)) {
	root := t.TempDir()
	class = filepath.Join(root, "class")
	must(t, os.Mkdir(class, 0o755))
	set = func(zone string, microjoules uint64) {
		must(t, os.WriteFile(filepath.Join(class, zone, "energy_uj"), fmt.Appendln(nil, microjoules), 0o600))
	}
	for path, name := range map[string]string{
		"intel-rapl/intel-rapl:0": "package-0", "intel-rapl/intel-rapl:0/intel-rapl:0:0": "core", "intel-rapl/intel-rapl:0/intel-rapl:0:1": "dram",
		"intel-rapl/intel-rapl:1": "package-1", "intel-rapl/intel-rapl:1/intel-rapl:1:0": "dram",
		"intel-rapl/intel-rapl:2": "psys", "intel-rapl-mmio/intel-rapl-mmio:0": "package-0",
	} {
		dir := filepath.Join(root, "devices", path)
		must(t, os.MkdirAll(dir, 0o755))
		must(t, os.WriteFile(filepath.Join(dir, "name"), []byte(name+"\n"), 0o444))
		must(t, os.WriteFile(filepath.Join(dir, "max_energy_range_uj"), fmt.Appendln(nil, wrapsAt), 0o444))
		must(t, os.Symlink(dir, filepath.Join(class, filepath.Base(dir))))
		set(filepath.Base(dir), 1e6)
	}
	must(t, os.Symlink(filepath.Join(root, "devices", "intel-rapl"), filepath.Join(class, "intel-rapl")))
	return class, set
}

func TestRAPLSumsPackagesAndDRAMAcrossWrapAround(t *testing.T) {
	class, set := powercapTree(t)
	set("intel-rapl:1", wrapsAt-3e6)
	m, err := Open(t.Context(), "rapl:"+class)
	must(t, err)
	joules, err := m.During(t.Context(), func() error {
		for zone, now := range map[string]uint64{
			"intel-rapl:0": 11e6, "intel-rapl:0:1": 1.5e6, "intel-rapl:1": 4e6, "intel-rapl:1:0": 1.25e6,
			"intel-rapl:0:0": 9e6, "intel-rapl:2": 99e6, "intel-rapl-mmio:0": 11e6,
		} {
			set(zone, now)
		}
		return nil
	})
	if want := 10 + 0.5 + 7 + 0.25; err != nil || joules != want {
		t.Errorf("%s gives %g J, %v; want %g J", m.Name, joules, err, want)
	}
}

func TestRAPLSaysHowToGetPermission(t *testing.T) {
	class, _ := powercapTree(t)
	must(t, os.Chmod(filepath.Join(class, "intel-rapl:0", "energy_uj"), 0))
	refusal := make(chan error)
	go func() {
		runtime.LockOSThread() // the thread, which gives up root's rights, ends with the goroutine
		var none [2]unix.CapUserData
		_ = unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
		_, err := Open(t.Context(), "rapl:"+class)
		refusal <- err
	}()
	if err := <-refusal; err == nil || !strings.Contains(err.Error(), "sudo chmod a+r "+class) {
		t.Errorf("got %v", err)
	}
}

func TestCommand(t *testing.T) {
	for command, want := range map[string]string{
		"printf 'meter v2\\r\\n12.5 J\\r\\n'": "", "echo 12,5": "must end its output", "echo 3 kWh": "must end its output", "true": "must end its output", "rappl": "takes rapl, nvml",
	} {
		m, err := Open(t.Context(), command)
		if want != "" {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", command, err, want)
			}
		} else if joules, _ := m.Joules(t.Context()); err != nil || joules != 12.5 {
			t.Errorf("%s: got %g, %v", command, joules, err)
		}
	}
}

// This checks the binding against NVML's documented signatures. Only a GPU can check the rest.
func TestNVMLBinding(t *testing.T) {
	if os.Getenv("NVML_STAND_IN") != "" {
		m, err := Open(t.Context(), "nvml:1")
		must(t, err)
		if joules, err := m.During(t.Context(), func() error { return nil }); joules != 2.5 || err != nil {
			t.Errorf("got %g J, %v", joules, err)
		}
		if _, err := Open(t.Context(), "nvml:2"); err == nil || !strings.Contains(err.Error(), "GPU 2): Invalid Argument") {
			t.Errorf("got %v", err)
		}
		return
	}
	dir := t.TempDir()
	compile := exec.Command("gcc", "-shared", "-fPIC", "-x", "c", "-", "-o", filepath.Join(dir, "libnvidia-ml.so.1"))
	compile.Stdin = strings.NewReader(`
		static unsigned long long totals[2] = {0, 1ull << 40};
		int nvmlInit_v2(void) { return 0; }
		int nvmlDeviceGetHandleByIndex_v2(unsigned i, void **device) { *device = totals + i; return i < 2 ? 0 : 2; }
		int nvmlDeviceGetTotalEnergyConsumption(unsigned long long *device, unsigned long long *total) { *total = *device += 2500; return 0; }
		const char *nvmlErrorString(int status) { return "Invalid Argument"; }`)
	must(t, compile.Run())
	again := exec.Command(os.Args[0], "-test.run=^TestNVMLBinding$")
	again.Env = append(os.Environ(), "NVML_STAND_IN=1", "LD_LIBRARY_PATH="+dir)
	if out, err := again.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
