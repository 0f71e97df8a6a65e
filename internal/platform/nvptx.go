package platform

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/metric"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/toolchain"
)

const (
	ptxTarget = "--target=nvptx64-nvidia-cuda"
	libclc    = "/usr/lib/clc/nvptx64--nvidiacl.bc"
)

// GPUFiles are the patterns of what NVIDIA's driver opens for writing. It names its threads through /proc.
var GPUFiles = []string{"/dev/nvidia*", "/proc"}

func setUpNVPTX(_ context.Context, p *Platform) (err error) {
	for _, name := range []string{"ptxas", filepath.Join(os.Getenv("CUDA_HOME"), "bin/ptxas"), "/usr/local/cuda/bin/ptxas"} {
		if p.ptxas, err = p.need(name); err == nil {
			break
		}
	}
	if err != nil {
		return p.lacks("ptxas")
	}
	tool, _ := filepath.EvalSymlinks(p.ptxas)
	for _, folder := range []string{"../nvvm/libdevice", "../lib/nvidia-cuda-toolkit/libdevice"} {
		if found, _ := filepath.Glob(filepath.Join(filepath.Dir(tool), folder, "libdevice*.bc")); len(found) > 0 {
			p.libdevice = found[0]
		}
	}
	p.chip = cmp.Or(p.userValue("-march="), p.userValue("--cuda-gpu-arch="), p.userValue("--offload-arch="), "sm_80")
	p.Flags = []string{ptxTarget, "-march=" + p.chip, "--cuda-feature=+ptx" + ptxVersion(p.chip)}
	p.add("kernel.h", source("cuda.h"))
	return nil
}

// ptxVersion returns one that has a GPU, and that old drivers can still read. Without a CUDA toolkit, clang takes 4.2.
func ptxVersion(chip string) string {
	switch number, _ := strconv.Atoi(strings.Trim(chip, "sm_af")); {
	case chip == "sm_90a":
		return "80"
	case number <= 90:
		return "78"
	case number == 110:
		return "90"
	case slices.Contains([]int{100, 101, 120}, number) && !strings.HasSuffix(chip, "f"):
		return "87"
	}
	return "88"
}

// KernelFlags returns the flags for a file of CUDA or of OpenCL C, given those for its IR.
func (p *Platform) KernelFlags(cuda bool, flags []string) ([]string, error) {
	linked := func(path string) []string { return []string{"-Xclang", "-mlink-builtin-bitcode", "-Xclang", path} }
	if cuda {
		flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag == ptxTarget || strings.HasPrefix(flag, "-march=") })
		flags = append(flags, "--cuda-device-only", "--cuda-gpu-arch="+p.chip, "-nocudainc", "-nocudalib", "-Wno-unknown-cuda-version", "-fuse-cuid=none",
			"-include", filepath.Join(p.Dir, "kernel.h"), "-ffile-prefix-map="+p.Dir+"=nvptx")
	} else if _, err := os.Stat(libclc); err != nil {
		return nil, &toolchain.Lack{What: "OpenCL C needs libclc", Fix: p.tc.HowToAdd(toolchain.Libclc)}
	} else {
		flags = slices.Concat(flags, linked(libclc), []string{"-Wno-linker-warnings"})
	}
	if p.libdevice == "" {
		return flags, nil
	}
	return slices.Concat(flags, linked(p.libdevice), []string{"-DPASSTUNE_LIBDEVICE"}), nil
}

var usedRegisters = regexp.MustCompile(`Used (\d+) registers`)

// Assemble has ptxas check PTX in dir. It returns the bytes of machine code, and the most registers that a kernel uses.
func (p *Platform) Assemble(ctx context.Context, ptx []byte, dir string) (metric.Values, error) {
	input, output := filepath.Join(dir, "kernels.ptx"), filepath.Join(dir, "kernels.cubin")
	if err := os.WriteFile(input, ptx, 0o600); err != nil {
		return nil, err
	}
	said, more, err := proc.Tool{Args: []string{p.ptxas, "-v", "-arch=" + p.chip, input, "-o", output}, Timeout: 5 * time.Minute}.Capture(ctx, 16<<20)
	if exit := proc.Exited(err); exit != nil {
		return nil, failure.New(failure.Link, "%.500s", strings.ReplaceAll(exit.Error(), dir+"/", ""))
	} else if err != nil {
		return nil, err
	}
	cubin, err := os.ReadFile(output)
	if err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(cubin))
	if err != nil {
		return nil, err
	}
	var size, registers float64
	for _, s := range file.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 {
			size += float64(s.Size)
		}
	}
	for _, m := range usedRegisters.FindAllStringSubmatch(string(said)+more, -1) {
		used, _ := strconv.ParseFloat(m[1], 64)
		registers = max(registers, used)
	}
	return metric.Values{metric.Size.Name: size, metric.Registers.Name: registers}, nil
}
