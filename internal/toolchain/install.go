package toolchain

import (
	"fmt"
	"strconv"
	"strings"
)

// InstallCommand returns the command that installs an LLVM on Debian or Ubuntu.
func InstallCommand(major int) string {
	return fmt.Sprintf("sudo apt-get install clang-%d lld-%[1]d llvm-%[1]d libclang-rt-%[1]d-dev", major)
}

// HowToAdd says how to get a part that this LLVM lacks. Debian's package of it, with %d for the version, is
// named unless InstallCommand has it.
func (t *Toolchain) HowToAdd(debian string) string {
	named := func(major int) string { return strings.Replace(debian, "%d", strconv.Itoa(major), 1) }
	if !strings.HasPrefix(t.Bin, "/usr/lib/llvm-") { // no package adds to it
		return strings.TrimSpace(fmt.Sprintf("Add it to this LLVM, or use Debian's with --llvm %d: %s %s", Suggested, InstallCommand(Suggested), named(Suggested)))
	} else if debian == "" {
		return "Install it with: " + InstallCommand(t.Major)
	}
	return "Install it with: sudo apt-get install " + named(t.Major)
}

// Lack is the error for something that is not installed.
type Lack struct{ What, Fix string }

func (l *Lack) Error() string { return l.What + ".\n" + l.Fix }

// Debian's packages of parts, for HowToAdd.
const (
	OpenMP = "libomp-%d-dev"
	Libclc = "libclc-%d"
)
