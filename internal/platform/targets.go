// Package platform knows the machines that programs are built for: their flags, start-up code and
// libraries, and the commands that simulate them. It builds none of the user's code, and runs nothing.
package platform

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/recipe"
	"github.com/passtune/passtune/internal/suggest"
)

// Target is a kind of machine.
type Target struct {
	Name      string
	Simulator string          // the program that runs or counts its code
	Counts    []metric.Metric // exactly; the last is the default objective
	Bare      bool            // it has no operating system, so size is that of the linked image
	GPU       bool            // its code is PTX, which the workloads load
	Install   string          // the command that adds all that it needs

	setUp func(context.Context, *Platform) error
	run   string // shell text: see Platform.Launch
}

// Host is the name of the machine that passtune runs on.
const Host = "host"

const apt = "sudo apt-get install "

var instructions = []metric.Metric{metric.Instructions}

// Targets lists the built-in ones.
var Targets = []Target{
	{Name: Host, Simulator: "qemu-" + hostArch, Counts: instructions, Install: apt + "qemu-user", setUp: setUpHost, run: runLinux + ` -cpu max "$image" "$@"`},
	{
		Name: "cortex-m4", Simulator: "qemu-system-arm", Counts: instructions, Bare: true, Install: apt + "qemu-system-arm picolibc-arm-none-eabi",
		setUp: setUpCortexM4, run: runSemihosted + " -M mps2-an386 -nic user,restrict=on",
	},
	{
		Name: "rv32", Simulator: "qemu-system-riscv32", Counts: instructions, Bare: true, Install: apt + "qemu-system-misc picolibc-riscv64-unknown-elf",
		setUp: setUpRV32, run: runSemihosted + " -M virt -bios none",
	},
	{
		Name: "avr", Counts: []metric.Metric{metric.Instructions, metric.Cycles}, Bare: true, Install: apt + "avr-libc libsimavr-dev",
		setUp: setUpAVR, run: runAVR,
	},
	{
		Name: "leon3", Simulator: "qemu-system-sparc", Counts: instructions, Bare: true, Install: apt + "qemu-system-sparc binutils-sparc64-linux-gnu",
		setUp: setUpLEON3, run: runLEON3,
	},
	{
		Name: "aarch64", Simulator: "qemu-aarch64", Counts: instructions, Install: apt + "qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross",
		setUp: setUpAArch64, run: runLinux + ` -cpu max "$image" "$@"`,
	},
	{Name: "nvptx", GPU: true, Install: "micromamba install -c conda-forge cuda-nvcc-tools (or NVIDIA's CUDA toolkit), and put ptxas on $PATH", setUp: setUpNVPTX},
}

func setUpHost(_ context.Context, p *Platform) error {
	if p.Threads > 0 {
		p.Support = []string{p.add("most-threads.c", recipe.Threading{Threads: p.Threads}.Constructor(101))}
		p.Link = []string{"-fopenmp=" + cmp.Or(p.userValue("-fopenmp="), "libomp")}
	}
	return nil
}

var hostArch = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]

// Names returns those of the built-in targets.
func Names() (names []string) {
	for _, t := range Targets {
		names = append(names, t.Name)
	}
	return names
}

// Find returns a built-in target.
func Find(name string) (Target, error) {
	i := slices.Index(Names(), strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return Target{}, fmt.Errorf("there is no target %q (there are %s, and FILE.star)%s", name, strings.Join(Names(), ", "), suggest.Hint(name, Names()))
	}
	return Targets[i], nil
}

// IsHost reports whether t is the host, as the zero Target is.
func (t Target) IsHost() bool { return t.Name == "" || t.Name == Host }

// Simulated reports whether programs for t run only in a simulator.
func (t Target) Simulated() bool { return !t.IsHost() && !t.GPU }
