package toolchain

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
)

var (
	quotedWord = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"`)
	backslash  = regexp.MustCompile(`\\(.)`)
)

// Expand returns the last command that the clang driver would run for args in dir.
func Expand(ctx context.Context, dir string, args []string) ([]string, error) {
	text, err := dryRun(ctx, dir, args)
	if err != nil {
		return nil, err
	}
	return lastCommand(text)
}

// dryRun returns the driver's version and the commands that it would run.
func dryRun(ctx context.Context, dir string, args []string) (string, error) {
	_, text, err := proc.Tool{Args: append(slices.Clone(args), "-###"), Dir: dir}.Capture(ctx, 16<<20)
	if exit := proc.Exited(err); exit != nil {
		return "", errors.New(errorLines(exit.Stderr))
	}
	return text, err
}

func lastCommand(text string) ([]string, error) {
	start := strings.LastIndex(text, "\n \"")
	if start < 0 {
		return nil, errors.New(errorLines(text))
	}
	var words []string
	for _, m := range quotedWord.FindAllStringSubmatch(text[start:], -1) {
		words = append(words, backslash.ReplaceAllString(m[1], "$1"))
	}
	return words, nil
}

// errorLines drops the banner that -### prints around the driver's errors.
func errorLines(text string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.Contains(line, "error: ") })
	if len(lines) == 0 {
		return text
	}
	return strings.Join(lines, "\n")
}

// Machine is what the user's flags mean to LLVM, in the options of opt and llc.
type Machine struct {
	Triple    string
	Shared    bool     // the code is fit for a shared library
	Debug     bool     // the flags ask for debug information
	User      []string // given with -mllvm; with GCC, all flags
	Optimiser []string
	Codegen   []string // in addition to Optimiser
}

// Arch returns the first part of a target triple.
func Arch(triple string) string {
	arch, _, _ := strings.Cut(triple, "-")
	return arch
}

// StackSizes is the option that has the code generator list each function's frame.
const StackSizes = "-stack-size-section"

// The flags of clang -cc1 that set up a target machine, and their twins in llc.
// A twin that ends in = takes the flag's value.
var (
	optimiserTwins = map[string]string{
		"-mrelocation-model": "-relocation-model=",
		"-mcmodel":           "-code-model=",
		"-target-cpu":        "-mcpu=",
		"-target-abi":        "-target-abi=",
		"-mfloat-abi":        "-float-abi=",
	}
	codegenTwins = map[string]string{
		"-target-feature":           "-mattr=",
		"-ffunction-sections":       "-function-sections",
		"-fdata-sections":           "-data-sections",
		"-fno-unique-section-names": "-unique-section-names=false",
		"-fno-use-init-array":       "-use-ctors",
		"-femulated-tls":            "-emulated-tls",
		"-fstack-size-section":      StackSizes,
		"-ffp-contract=fast":        "-fp-contract=fast",
	}
)

// Machine asks the compiler what the user's flags mean in dir.
func (t *Toolchain) Machine(ctx context.Context, dir string, flags []string) (Machine, error) {
	key := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { // so that most files of a project share one answer
		return strings.HasPrefix(flag, "-D") || strings.HasPrefix(flag, "-I")
	})
	return t.machines.Do(memo.Key{}.With(dir).With(key...), func() (Machine, error) {
		if t.gcc != "" {
			return t.gccMachine(ctx, dir, flags)
		}
		return t.clangMachine(ctx, dir, flags)
	})
}

func (t *Toolchain) clangMachine(ctx context.Context, dir string, flags []string) (Machine, error) {
	text, err := dryRun(ctx, dir, slices.Concat([]string{t.Path("clang")}, flags, []string{"-O2", "-S", "-x", "ir", "/dev/null", "-o", "/dev/null"}))
	if err != nil {
		return Machine{}, err
	}
	cc1, err := lastCommand(text)
	if err == nil && t.Version == "" {
		t.Version, t.Major, err = readVersion(t.Compiler(), text)
	}
	if err != nil {
		return Machine{}, err
	}
	m := Machine{Shared: slices.Contains(cc1, "-pic-level") && !slices.Contains(cc1, "-pic-is-pie")}
	for i, flag := range cc1[:len(cc1)-1] {
		value := cc1[i+1]
		if model, ok := strings.CutPrefix(flag, "-mcmodel="); ok {
			flag, value = "-mcmodel", model
		}
		m.Debug = m.Debug || strings.HasPrefix(flag, "-debug-info-kind=")
		switch flag {
		case "-triple":
			m.Triple = value
		case "-mllvm":
			m.User = append(m.User, value)
		}
		m.Optimiser = appendTwin(m.Optimiser, optimiserTwins[flag], value)
		m.Codegen = appendTwin(m.Codegen, codegenTwins[flag], value)
	}
	m.Optimiser = append(m.Optimiser, m.User...)
	return m, nil
}

func appendTwin(options []string, twin, value string) []string {
	switch {
	case twin == "":
		return options
	case strings.HasSuffix(twin, "="):
		return append(options, twin+value)
	}
	return append(options, twin)
}
