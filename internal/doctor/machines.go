package doctor

import (
	"context"
	"strings"

	"github.com/passtune/passtune/internal/eval"
	"github.com/passtune/passtune/internal/meter"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/platform"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/toolchain"
)

const (
	sampleCUDA   = "extern \"C\" __global__ void work(float *a) { a[threadIdx.x] *= 2; }\n"
	sampleOpenCL = "kernel void work(global float *a) { a[get_global_id(0)] *= 2; }\n"
	sampleOpenMP = "#include <omp.h>\nint main(void) { return omp_get_max_threads() < 1; }\n"
)

// examineTargets builds a program for each, and runs and counts it where that can be done.
func (r *Report) examineTargets(ctx context.Context, tc *toolchain.Toolchain) {
	try := func(name, fine, file, source string, config eval.Config, fix string) {
		r.add(name, fine, withSample(ctx, tc, file, source, config, func(*eval.Evaluator) error { return nil }), Limited, fix)
	}
	for _, t := range platform.Targets {
		config := eval.Config{Metrics: t.Counts, NoRun: t.GPU}
		config.Program.Target.Target = t
		install := "Install it with: " + t.Install
		var counted []string
		for _, m := range t.Counts {
			counted = append(counted, m.Name)
		}
		switch {
		case t.GPU:
			try(t.Name, "CUDA compiles, and ptxas checks it", "sample.cu", sampleCUDA, config, install)
			try("opencl", "compiles for nvptx", "sample.cl", sampleOpenCL, config, tc.HowToAdd(toolchain.Libclc))
		case t.IsHost():
			try("emulator", "counts this machine's instructions exactly", "sample.c", sampleC, config, install)
		default:
			try(t.Name, "builds, runs, and counts "+strings.Join(counted, " and "), "sample.c", sampleC, config, install)
		}
	}
	var threaded eval.Config
	threaded.Program.Flags = []string{"-fopenmp"}
	try("openmp", "compiles, links and runs", "sample.c", sampleOpenMP, threaded, tc.HowToAdd(toolchain.OpenMP))
}

func (r *Report) examineMeters(ctx context.Context) {
	r.add("counters", "the processor counts cycles and instructions",
		unless(proc.HardwareEvents[metric.Cycles.Name].Counts(), "the kernel gives no hardware counters, so the host has no cycles"),
		Limited, "Many virtual machines have none. Elsewhere: sudo sysctl kernel.perf_event_paranoid=2")
	for _, name := range []string{meter.RAPL, meter.NVML} {
		m, err := meter.Open(ctx, name)
		r.add(name, m.Name+" measures energy", err, Limited, "")
	}
}
