package target

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/passtune/passtune/internal/memo"
)

// Object is a relocatable ELF file.
type Object struct {
	Bytes []byte
	file  *elf.File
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
	for _, s := range o.file.Sections {
		if loaded(s) && (s.Type != elf.SHT_NOBITS || s.Flags&elf.SHF_WRITE == 0) {
			bytes += s.Size
		}
	}
	return bytes
}

// Code hashes the loaded sections, and so ignores tables for linkers and debuggers.
func (o Object) Code() memo.Key {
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
func (o Object) Content() memo.Key {
	symbols, places := o.symbols(), []string{}
	for _, s := range o.file.Sections {
		if s.Type != elf.SHT_RELA && s.Type != elf.SHT_REL || int(s.Info) >= len(o.file.Sections) || !loaded(o.file.Sections[s.Info]) {
			continue
		}
		data, _ := s.Data()
		for entry := range slices.Chunk(data, int(max(1, s.Entsize))) {
			// The symbol's number is the upper part of the second word.
			word, number := 4, uint64(o.file.ByteOrder.Uint32(entry[4:])>>8)
			if o.file.Class == elf.ELFCLASS64 {
				word, number = 8, o.file.ByteOrder.Uint64(entry[8:])>>32
			}
			if number > 0 && number <= uint64(len(symbols)) {
				symbol := symbols[number-1]
				if elf.ST_BIND(symbol.Info) == elf.STB_LOCAL && int(symbol.Section) < len(o.file.Sections) {
					symbol.Name = fmt.Sprint(o.file.Sections[symbol.Section].Name, "+", symbol.Value)
				}
				places = append(places, s.Name+string(entry[:word])+string(entry[2*word:])+symbol.Name)
			}
		}
	}
	slices.Sort(places)
	return o.Code().With(places...)
}

func (o Object) symbols() []elf.Symbol {
	symbols, err := o.file.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		return nil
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

var cxxSymbol = regexp.MustCompile(`^(_Z|__gxx_|__cxa_(throw|begin_catch|guard_|pure_virtual))`)

// needsCXX reports whether the object refers to the C++ run-time library.
func (o Object) needsCXX() bool {
	return slices.ContainsFunc(o.symbols(), func(s elf.Symbol) bool {
		return s.Section == elf.SHN_UNDEF && cxxSymbol.MatchString(s.Name)
	})
}
