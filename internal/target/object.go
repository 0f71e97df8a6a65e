package target

import (
	"bytes"
	"debug/elf"
	"fmt"
	"regexp"
	"slices"

	"github.com/passtune/passtune/internal/memo"
)

// Object is an ELF file or, in a project, one for each source.
type Object struct {
	Bytes []byte // nil if it has parts
	Parts []Object
	file  *elf.File
}

// Join returns the object with these parts. One that is not ELF, as with LTO, has no size or symbols.
func Join(files [][]byte) Object {
	parts := make([]Object, len(files))
	for i, data := range files {
		parts[i], _ = ReadObject(data)
		parts[i].Bytes = data
	}
	return Object{Parts: parts}
}

// Key hashes all its bytes.
func (o Object) Key() memo.Key {
	return o.hash(func(part Object) memo.Key { return memo.Sum(part.Bytes) })
}

// hash returns what ofELF gives for an ELF file, and combines that of parts.
func (o Object) hash(ofELF func(Object) memo.Key) memo.Key {
	if o.file != nil {
		return ofELF(o)
	}
	key := memo.Sum(o.Bytes)
	for _, part := range o.Parts {
		key = key.With(part.hash(ofELF).String())
	}
	return key
}

func (o Object) sections() []*elf.Section {
	if o.file == nil {
		return nil
	}
	return o.file.Sections
}

// ReadObject parses an object file.
func ReadObject(data []byte) (Object, error) {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return Object{}, fmt.Errorf("only targets that use ELF are supported: %w", err)
	}
	return Object{Bytes: data, file: file}, nil
}

func loaded(s *elf.Section) bool { return s.Flags&elf.SHF_ALLOC != 0 }

// Size returns text plus data as llvm-size counts them: every loaded section
// but those that are writable and take no room in the file.
func (o Object) Size() (bytes uint64) {
	for _, part := range o.Parts {
		bytes += part.Size()
	}
	for _, s := range o.sections() {
		if loaded(s) && (s.Type != elf.SHT_NOBITS || s.Flags&elf.SHF_WRITE == 0) {
			bytes += s.Size
		}
	}
	return bytes
}

// Code hashes the loaded sections, and so ignores tables for linkers and debuggers.
func (o Object) Code() memo.Key { return o.hash(Object.code) }

func (o Object) code() memo.Key {
	var sections []string
	for _, s := range o.file.Sections {
		if loaded(s) && s.Size > 0 {
			data, _ := s.Data() // fails for .bss, whose size says it all
			sections = append(sections, memo.Sum(data).With(s.Name, fmt.Sprint(s.Size)).String())
		}
	}
	slices.Sort(sections)
	return memo.Key{}.With(sections...)
}

// Content hashes the loaded sections and what their relocations refer to, so unlike Code it
// tells apart calls of different functions. It is the same from the engine and from clang.
func (o Object) Content() memo.Key { return o.hash(Object.content) }

func (o Object) content() memo.Key {
	var places []string
	for _, r := range o.relocations(o.symbols()) {
		if elf.ST_BIND(r.symbol.Info) == elf.STB_LOCAL && int(r.symbol.Section) < len(o.file.Sections) {
			r.symbol.Name, r.addend = o.file.Sections[r.symbol.Section].Name, r.addend+int64(r.symbol.Value)
		}
		places = append(places, fmt.Sprintln(o.file.Sections[r.section].Name, r.offset, r.symbol.Name, r.addend))
	}
	slices.Sort(places)
	return o.Code().With(places...)
}

func (o Object) symbols() (symbols []elf.Symbol) {
	if o.file != nil {
		symbols, _ = o.file.Symbols() // a stripped file has none
	}
	for _, part := range o.Parts {
		symbols = append(symbols, part.symbols()...)
	}
	return symbols
}

// Exported returns the sorted names that the object defines for others.
func (o Object) Exported() []string {
	var names []string
	for _, s := range o.symbols() {
		if elf.ST_BIND(s.Info) != elf.STB_LOCAL && s.Section != elf.SHN_UNDEF {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return names
}

// cxxSymbol matches what only the C++ run-time library defines.
var cxxSymbol = regexp.MustCompile(`^(_Z|__gxx_|__cxa_(throw|begin_catch|guard_|pure_virtual))`)

func (o Object) undefined() (names []string) {
	for _, s := range o.symbols() {
		if s.Section == elf.SHN_UNDEF {
			names = append(names, s.Name)
		}
	}
	return names
}
