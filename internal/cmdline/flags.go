package cmdline

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
)

func hasPrefix(flag, prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
}

// Instruments reports whether a flag adds checks or counters to the code.
func Instruments(flag string) bool {
	return hasPrefix(flag, "-fsanitize= --coverage -fprofile-generate -fprofile-instr-generate -fprofile-arcs")
}

// IsReport reports whether the i-th flag, or value of one, writes a file beside the object and leaves that as it is.
func IsReport(flags []string, i int) bool {
	const reports = "-fstack-usage -ftime-trace -fsave-optimization-record -foptimization-record-file -fcallgraph-info -fdump- " +
		"-save-temps --save-temps -Wa,-a --serialize-diagnostics"
	return hasPrefix(flags[i], reports) || i > 0 && flags[i-1] == "--serialize-diagnostics"
}

// Untunable says why a source must be built just as the line says, if it must.
func (l Line) Untunable(s Source) string {
	const obstacles = "-fprofile-use -fprofile-instr-use -fprofile-sample-use -gsplit-dwarf -fembed-bitcode -fopenmp-targets -fmodules -fmodule-output -frecord-command-line " +
		"-frecord-gcc-switches -grecord-command-line -save-temps --save-temps"
	if s.Language != "c" && s.Language != "c++" {
		return "it is neither C nor C++"
	} else if i := slices.IndexFunc(l.Flags, func(flag string) bool { return Instruments(flag) || hasPrefix(flag, obstacles) }); i >= 0 {
		return "it is built with " + l.Flags[i]
	}
	return ""
}

// Quiet returns the flags without those of Reports.
func (l Line) Quiet() []string { return l.flags(false) }

// Reports returns the flags that write files beside the object, and leave that as it is.
func (l Line) Reports() []string { return l.flags(true) }

func (l Line) flags(reporting bool) (flags []string) {
	for i, flag := range l.Flags {
		if reporting == IsReport(l.Flags, i) {
			flags = append(flags, flag)
		}
	}
	return flags
}

// LTO reports whether flags leave code generation to the link.
func LTO(flags []string) (on bool) {
	for _, flag := range flags {
		on = on && flag != "-fno-lto" || flag == "-flto" || strings.HasPrefix(flag, "-flto=")
	}
	return on
}

// Settings hashes what tells one way of building a file from another, and is the same in
// another checkout: no paths, warnings or values of macros.
func (l Line) Settings() string {
	hash := fnv.New32a()
	fmt.Fprintln(hash, l.Level)
	for _, flag := range l.Flags {
		if strings.HasPrefix(flag, "-D") {
			flag, _, _ = strings.Cut(flag, "=")
		}
		if hasPrefix(flag, "-D -U -f -m -std --target") && !strings.Contains(flag, "/") && !strings.Contains(flag, "diagnostics") {
			fmt.Fprintln(hash, flag)
		}
	}
	return fmt.Sprintf("%08x", hash.Sum32())
}
