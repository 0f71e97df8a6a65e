package platform

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/toolchain"
)

// bare sets up what all targets without an operating system share.
func (p *Platform) bare(triple string, cpu ...string) {
	p.room = cmp.Or(p.room, 512)
	p.Flags = slices.Concat([]string{"--target=" + triple}, cpu, []string{"-ffunction-sections", "-fdata-sections"})
	p.Link = []string{"-Wl,--gc-sections,--wrap=main"}
	p.support("main.c")
}

// layOut has the link use the user's script, or ours with the simulated board's memory.
func (p *Platform) layOut(flash, ram string) {
	script := p.LinkerScript
	if script == "" {
		script = p.add("image.ld", fmt.Sprintf("MEMORY {\n  flash (rx) : ORIGIN = %s\n  ram (rw) : ORIGIN = %s\n}\n%s", flash, ram, source("sections.ld")))
	}
	p.add("libm.a", "!<arch>\n") // for those who say -lm: the C library has it all
	p.Link = append(p.Link, "-L"+p.Dir, "-nostdlib", "-static", "-T", script)
}

// startWith links the user's start-up code, or else ours.
func (p *Platform) startWith(ours string) {
	if len(p.Startup) == 0 {
		p.support(ours)
	}
}

func setUpCortexM4(ctx context.Context, p *Platform) error {
	cpu := []string{"-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"}
	if p.userValue("-mcpu=")+p.userValue("-march=") != "" {
		cpu = nil
	}
	p.bare("arm-none-eabi", append(cpu, "-mthumb")...)
	p.layOut("0, LENGTH = 4M", "0x20000000, LENGTH = 4M")
	return p.usePicolibc(ctx, "arm-none-eabi")
}

func setUpRV32(ctx context.Context, p *Platform) error {
	if !p.tc.LLD {
		return &toolchain.Lack{What: "the target rv32 needs lld", Fix: p.tc.HowToAdd("")}
	}
	p.bare("riscv32-unknown-elf", "-march=rv32imac", "-mabi=ilp32")
	p.layOut("0x80000000, LENGTH = 4M", "0x80400000, LENGTH = 4M")
	return p.usePicolibc(ctx, "riscv64-unknown-elf")
}

var libraryFlag = regexp.MustCompile(`^-m(cpu=|mcu=|arch=|fpu=|float-abi=|abi=|thumb$)`)

// useLibrary links the build of a packaged C library that suits the flags. The GCC on which the package
// depends knows which that is, and has the helpers for arithmetic.
func (p *Platform) useLibrary(ctx context.Context, root, triple string, libraries ...string) error {
	gcc, err := p.need(triple + "-gcc")
	if _, absent := os.Stat(root); err != nil || absent != nil {
		return p.lacks("its C library")
	}
	// GCC's table goes by the very words: it must see one of each flag, and none of RISC-V's named extensions.
	last := map[string]string{}
	for _, flag := range slices.Concat(p.Flags, p.user) {
		last[libraryFlag.FindString(flag)], _, _ = strings.Cut(flag, "_")
	}
	delete(last, "")
	cpu := slices.Sorted(maps.Values(last))
	var answers []string
	for _, question := range []string{"-print-multi-directory", "-print-libgcc-file-name"} {
		answer, err := proc.Tool{Args: slices.Concat([]string{gcc}, cpu, []string{question})}.Run(ctx)
		if err != nil {
			return fmt.Errorf("the C library has no build for %s:\n%w", strings.Join(cpu, " "), err)
		}
		answers = append(answers, strings.TrimSpace(string(answer)))
	}
	if answers[0] == "." && triple != "avr" { // GCC's fallback is for another kind of CPU
		return fmt.Errorf("the C library has no build for %s; '%s -print-multi-lib' lists those that it has", strings.Join(cpu, " "), filepath.Base(gcc))
	}
	p.Link = slices.Concat(p.Link, []string{"-L" + filepath.Join(root, "lib", answers[0]), "-Wl,--start-group"}, libraries, []string{answers[1], "-Wl,--end-group"})
	return nil
}

func (p *Platform) usePicolibc(ctx context.Context, triple string) error {
	root := filepath.Join("/usr/lib/picolibc", triple)
	p.support("semihost.c")
	p.startWith("start.c")
	p.Flags = append(p.Flags, "-nostdlibinc", "-idirafter", filepath.Join(root, "include"))
	return p.useLibrary(ctx, root, triple, "-lc", "-lsemihost")
}

func setUpAVR(ctx context.Context, p *Platform) error {
	p.chip, p.room = cmp.Or(p.userValue("-mmcu="), "atmega1284p"), 96
	// With relaxation, avr-ld shortens code under branches that LLVM 19 has given no relocation. The
	// fast register allocator, which only -O0 would use, makes wrong code in LLVM 19 and 22. The back end
	// rules out jump tables by setting an option, which a worker would reset.
	p.bare("avr", "-mmcu="+p.chip, "-mno-relax", "-mllvm", "-optimize-regalloc", "-mllvm", "-min-jump-table-entries=4294967295")
	// avr-libc's headers would use a built-in function of GCC's for delays, and an attribute for PROGMEM that clang ignores.
	p.Flags = append(p.Flags, "-D__DELAY_BACKWARD_COMPATIBLE__", `-D__ATTR_PROGMEM__=__attribute__((section(".progmem.data")))`)
	p.support("avr.c")
	_, err := p.need("avr-ld")
	// The usual printf shows every floating-point number as "?", which would check nothing. If unused, this one is dropped too.
	p.Link, p.OwnLinker = append(p.Link, "-Wl,--wrap=vfprintf,--whole-archive,-lprintf_flt,--no-whole-archive"), true
	if p.LinkerScript != "" {
		p.Link = append(p.Link, "-T", p.LinkerScript)
	}
	if err != nil || len(p.Startup) == 0 {
		return err
	}
	p.Link = append(p.Link, "-nostdlib") // clang knows no -nostartfiles here
	return p.useLibrary(ctx, "/usr/lib/avr", "avr", "-lm", "-lc")
}

func setUpLEON3(_ context.Context, p *Platform) error {
	p.bare("sparc-unknown-elf", "-mcpu=leon3")
	p.layOut("0x40000000, LENGTH = 4M", "0x40400000, LENGTH = 60M")
	p.add("libc.h", source("leon3/libc.h"))
	for header := range strings.FieldsSeq("assert ctype inttypes math stdio stdlib string") {
		p.add(header+".h", "#include \"libc.h\"\n")
	}
	p.support("leon3/stdio.c", "leon3/stdlib.c", "leon3/math.c")
	p.startWith("leon3/start.S")
	p.Flags = append(p.Flags, "-nostdlibinc", "-isystem", p.Dir, "-ffile-prefix-map="+p.Dir+"=leon3")
	// lld refuses 32-bit SPARC, and clang runs another linker itself only for Linux.
	linker, err := p.need("sparc64-linux-gnu-ld")
	p.Link = append(p.Link, "--target=sparc-linux-gnu", "--ld-path="+linker, "-Wl,--build-id=none,--no-warn-rwx-segments,-z,noexecstack")
	p.Combine, p.OwnLinker = []string{linker, "-m", "elf32_sparc"}, true
	return err
}

func setUpAArch64(_ context.Context, p *Platform) error {
	p.Flags, p.Link = []string{"--target=aarch64-linux-gnu"}, []string{"-static"}
	if _, err := os.Stat("/usr/aarch64-linux-gnu/include/stdio.h"); err != nil && hostArch != "aarch64" && p.userValue("--sysroot") == "" {
		return p.lacks("its C library")
	}
	return nil
}
