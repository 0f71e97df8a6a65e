package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/passtune/passtune/internal/metric"
)

// gpuKernels are files of examples/gpu or, if set aside, of bench/gpu.
var gpuKernels = []program{
	{name: "blur.cu"}, {name: "field.cu"}, {name: "gemm.cl"},
	{name: "syrk.cu", setAside: true}, {name: "match.cu", setAside: true}, {name: "paths.cu", setAside: true},
}

// asCUDA rewrites what the OpenCL C kernel uses, since nvcc does not take that language.
var asCUDA = strings.NewReplacer("kernel void", `extern "C" __global__ void`, "global ", "", "restrict", "__restrict__",
	"get_global_id(0)", "blockIdx.x * blockDim.x + threadIdx.x", "get_global_id(1)", "blockIdx.y * blockDim.y + threadIdx.y")

// gpuTimes are milliseconds.
type gpuTimes struct{ Vendor, Clang, Tuned float64 }

// gpu tunes each kernel on this machine's GPU, and then times it in turns with nvcc's and clang's -O3.
func (b *bench) gpu(ctx context.Context) error {
	about, _, err := execute(ctx, ".", nil, "nvidia-smi", "--id=0", "--query-gpu=name,compute_cap", "--format=csv,noheader")
	if err != nil {
		return err
	}
	name, capability, _ := strings.Cut(strings.TrimSpace(string(about)), ", ")
	chip := "sm_" + strings.ReplaceAll(capability, ".", "")
	fmt.Printf("\nKernels on an %s after %s, in ms\n\n| kernel | set aside | nvcc -O3 | clang -O3 | tuned | over nvcc | over clang |\n|---|---|--:|--:|--:|--:|--:|\n", name, b.budget)
	var overVendor, overClang []float64
	for _, p := range gpuKernels {
		if !slices.Contains(b.only, p.name) {
			continue
		}
		t, err := once(b.results, "gpu-"+p.name, func(dir string) (gpuTimes, error) { return b.onGPU(ctx, p, chip, dir) })
		if err != nil {
			return err
		}
		overVendor, overClang = append(overVendor, t.Vendor/t.Tuned), append(overClang, t.Clang/t.Tuned)
		fmt.Printf("| %s | %s | %.3f | %.3f | %.3f | %.2fx | %.2fx |\n", p.name, map[bool]string{true: "yes"}[p.setAside], t.Vendor, t.Clang, t.Tuned, t.Vendor/t.Tuned, t.Clang/t.Tuned)
	}
	fmt.Printf("| geometric mean | | | | | %.2fx | %.2fx |\n", stat.GeometricMean(overVendor, nil), stat.GeometricMean(overClang, nil))
	return nil
}

func (b *bench) onGPU(ctx context.Context, p program, chip, dir string) (t gpuTimes, err error) {
	examples, err := filepath.Abs(filepath.Join("examples", "gpu"))
	if err != nil {
		return t, err
	}
	source, err := os.ReadFile(filepath.Join(map[bool]string{false: examples, true: filepath.Join("bench", "gpu")}[p.setAside], p.name))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, p.name), source, 0o666)
	}
	if filepath.Ext(p.name) == ".cl" {
		source = []byte(asCUDA.Replace(string(source)))
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "vendor.cu"), source, 0o666)
	}
	for _, command := range [][]string{
		{"cc", "-O2", filepath.Join(examples, "host.c"), "-o", "host", "-ldl"},
		{"nvcc", "-O3", "-arch=" + chip, "-ptx", "vendor.cu", "-o", "vendor.ptx"},
	} {
		if err == nil {
			_, _, err = execute(ctx, dir, nil, command...)
		}
	}
	if err != nil {
		return t, err
	}
	r, err := b.tune(ctx, dir, "kernel", "out", b.budget, nil,
		"--target", "nvptx", p.name, "--run", "./host {program}", "--metric", "kernel=^kernel", "--tolerance", "1e-4", "--", "-march="+chip)
	if err != nil {
		return t, err
	}
	const rounds = 3
	times := map[string][]float64{}
	for range rounds {
		for _, ptx := range []string{"vendor.ptx", "out/program"} {
			text, _, err := execute(ctx, dir, nil, "./host", ptx)
			if err != nil {
				return t, err
			}
			_, last, _ := strings.Cut(string(text), "kernel")
			took, _ := strconv.ParseFloat(metric.Number.FindString(last), 64)
			times[ptx] = append(times[ptx], took)
		}
	}
	return gpuTimes{stat.Mean(times["vendor.ptx"], nil), r.Baselines["O3"]["kernel"], stat.Mean(times["out/program"], nil)}, nil
}
