// Package cmdline reads the command lines of clang and GCC. It reads response files, and
// runs nothing.
package cmdline

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// Line is a compiler's arguments, sorted by what they do.
type Line struct {
	Args    []string // all, with response files read
	Sources []Source
	Output  string   // as -o gives it
	Links   bool     // it goes on beyond objects
	Other   bool     // it makes no objects: it preprocesses, say, or prints a version
	Level   string   // the last -O flag without its dash; O0 if there is none
	Depends []string // the flags that write dependency files
	Flags   []string // the rest, without the inputs
}

// Source is a file that a line compiles.
type Source struct {
	Path     string
	Language string // as -x names it
	At       int    // in Args
}

var languages = map[string]string{
	".c": "c", ".i": "cpp-output", ".ii": "c++-cpp-output", ".s": "assembler", ".S": "assembler-with-cpp", ".sx": "assembler-with-cpp",
	".cc": "c++", ".cp": "c++", ".cpp": "c++", ".cxx": "c++", ".c++": "c++", ".C": "c++", ".CPP": "c++",
	".ll": "ir", ".bc": "ir", ".m": "objective-c", ".mm": "objective-c++",
}

// valued are the flags whose value is the next word.
var valued = strings.Fields(`-o -x -I -D -U -L -l -T -u -z -e -B -MF -MT -MQ -MJ -include -include-pch -imacros -isystem -iquote
	-idirafter -isysroot -iprefix -iwithprefix -iwithprefixbefore -cxx-isystem -ivfsoverlay -Xclang -Xlinker -Xassembler
	-Xpreprocessor -mllvm -target -arch --sysroot --param --config --serialize-diagnostics -resource-dir -dumpbase -dumpdir -specs`)

var makeNoObject = strings.Fields("-E -S -M -MM -fsyntax-only -emit-llvm -emit-ast --analyze --precompile -### --version --help -cc1 -cc1as -")

// WithoutLaunchers returns a command without the caches and distributors before its compiler.
func WithoutLaunchers(command []string) []string {
	for len(command) > 1 && slices.Contains([]string{"ccache", "sccache", "distcc", "icecc"}, filepath.Base(command[0])) {
		command = command[1:]
	}
	return command
}

// Parse sorts the arguments of the compiler tool, which runs in dir.
func Parse(tool string, args []string, dir string) Line {
	l := Line{Args: Expand(args, dir), Links: true, Level: "O0"}
	language := ""
	for i := 0; i < len(l.Args); i++ {
		words := l.Args[i : i+1]
		if slices.Contains(valued, words[0]) && i+1 < len(l.Args) {
			words = l.Args[i : i+2]
			i++
		}
		switch flag, joined := words[0], strings.Join(words, ""); {
		case slices.Contains(makeNoObject, flag):
			l.Other = true
		case flag == "-c":
			l.Links = false
		case !strings.HasPrefix(flag, "-"):
			l.addInput(tool, language, i)
		case strings.HasPrefix(flag, "-o") && !strings.HasPrefix(flag, "-obj"):
			l.Output = joined[2:]
		case strings.HasPrefix(flag, "-x"):
			language = strings.TrimPrefix(joined[2:], "none")
		case strings.HasPrefix(flag, "-O"):
			l.Level = flag[1:]
		case strings.HasPrefix(flag, "-M") || strings.HasPrefix(flag, "-Wp,-M"):
			l.Depends = append(l.Depends, words...)
		default:
			l.Flags = append(l.Flags, words...)
		}
	}
	// A precompiled header fits only its own level. CMake names the header itself too.
	if i := slices.Index(l.Flags, "-include-pch"); i > 0 && i+2 < len(l.Flags) && l.Flags[i-1] == "-Xclang" && slices.Contains(l.Flags, "-include") {
		l.Flags = slices.Delete(l.Flags, i-1, i+3)
	}
	if l.Level == "Ofast" { // its rules must hold at other levels too
		l.Level, l.Flags = "O3", slices.Insert(l.Flags, 0, "-ffast-math")
	}
	if prefix, _, found := strings.Cut(filepath.Base(tool), "-clang"); found {
		l.Flags = slices.Insert(l.Flags, 0, "--target="+prefix)
	}
	return l
}

func (l *Line) addInput(tool, language string, at int) {
	path := l.Args[at]
	if language == "" {
		if language = languages[filepath.Ext(path)]; language == "c" && strings.Contains(filepath.Base(tool), "++") {
			language = "c++"
		}
	}
	if language != "" {
		l.Sources = append(l.Sources, Source{path, language, at})
	}
}

// Object returns the file that a line without a link makes of a source.
func (l Line) Object(s Source) string { return cmp.Or(l.Output, Stem(filepath.Base(s.Path))+".o") }

// Stem returns a path without its ending.
func Stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// Abs returns a path as a process in dir would find it.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// DependsFor returns the flags that have a step with another output write the dependency
// file that the line writes for a source.
func (l Line) DependsFor(s Source) []string {
	has := func(prefixes string) bool {
		return slices.ContainsFunc(l.Depends, func(flag string) bool { return hasPrefix(flag, prefixes) })
	}
	flags := slices.Clone(l.Depends)
	if !has("-MD -MMD -Wp,") {
		return flags
	}
	if !has("-MT -MQ") {
		flags = append(flags, "-MQ", l.Object(s))
	}
	if !has("-MF -Wp,-MD, -Wp,-MMD,") {
		flags = append(flags, "-MF", Stem(l.Object(s))+".d")
	}
	return flags
}

// With returns the arguments with some sources replaced by objects, by their place. A source
// whose object is "" is left out.
func (l Line) With(objects map[int]string) (args []string) {
	language := "none"
	for i, arg := range l.Args {
		if strings.HasPrefix(arg, "-x") {
			language = cmp.Or(arg[2:], l.Args[min(i+1, len(l.Args)-1)])
		}
		switch object, replaced := objects[i]; {
		case !replaced:
			args = append(args, arg)
		case object != "" && language != "none":
			args = append(args, "-x", "none", object, "-x", language)
		case object != "":
			args = append(args, object)
		}
	}
	return args
}
