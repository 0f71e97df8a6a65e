package target

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
	"strings"
)

// relocation is a place in a section that refers to a symbol.
type relocation struct {
	section elf.SectionIndex
	offset  uint64
	symbol  elf.Symbol
	addend  int64 // 0 where the format keeps it in the section
}

// relocations returns those of the loaded sections.
func (o Object) relocations(symbols []elf.Symbol) (all []relocation) {
	order, sections := o.file.ByteOrder, o.file.Sections
	for _, s := range sections {
		if o.file.Type != elf.ET_REL || s.Type != elf.SHT_RELA && s.Type != elf.SHT_REL || int(s.Info) >= len(sections) || !loaded(sections[s.Info]) || s.Entsize < 8 {
			continue
		}
		data, _ := s.Data()
		for entry := range slices.Chunk(data, int(s.Entsize)) {
			r, number := relocation{section: elf.SectionIndex(s.Info)}, uint32(0)
			if o.file.Class == elf.ELFCLASS64 {
				if r.offset, number = order.Uint64(entry), elf.R_SYM64(order.Uint64(entry[8:])); s.Type == elf.SHT_RELA {
					r.addend = int64(order.Uint64(entry[16:]))
				}
			} else if r.offset, number = uint64(order.Uint32(entry)), elf.R_SYM32(order.Uint32(entry[4:])); s.Type == elf.SHT_RELA {
				r.addend = int64(int32(order.Uint32(entry[8:])))
			}
			if number > 0 && int(number) <= len(symbols) {
				r.symbol = symbols[number-1]
				all = append(all, r)
			}
		}
	}
	return all
}

// Functions returns each function's part of Size: its code, its unwind entry, its jump tables
// and the constants that it loads. Constants count for each function that shares them.
func (o Object) Functions() map[string]float64 {
	sizes := map[string]float64{}
	for _, part := range append(slices.Clip(o.Parts), o) {
		if part.file != nil {
			part.addFunctions(sizes)
		}
	}
	return sizes
}

func (o Object) addFunctions(sizes map[string]float64) {
	symbols := o.symbols()
	functions := slices.DeleteFunc(slices.Clone(symbols), func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0 || strings.HasPrefix(s.Name, ".L")
	})
	place := func(f elf.Symbol, section elf.SectionIndex, offset uint64) int {
		return cmp.Or(cmp.Compare(f.Section, section), cmp.Compare(f.Value, offset))
	}
	slices.SortStableFunc(functions, func(a, b elf.Symbol) int { return place(a, b.Section, b.Value) })
	for _, f := range functions {
		sizes[f.Name] += float64(f.Size)
	}
	charge := func(section elf.SectionIndex, offset, bytes uint64) {
		i := sort.Search(len(functions), func(i int) bool { return place(functions[i], section, offset) > 0 }) - 1
		if i >= 0 && functions[i].Section == section {
			sizes[functions[i].Name] += float64(bytes)
		}
	}
	contents := map[elf.SectionIndex][]byte{}
	for _, r := range o.relocations(symbols) {
		if int(r.symbol.Section) >= len(o.file.Sections) {
			continue
		}
		from, to := o.file.Sections[r.section], o.file.Sections[r.symbol.Section]
		switch target := r.symbol.Value + uint64(r.addend); {
		case from.Name == ".eh_frame" && r.offset >= 8 && to.Flags&elf.SHF_EXECINSTR != 0:
			// An entry starts with its length, and names its function two words later.
			if contents[r.section] == nil {
				contents[r.section], _ = from.Data()
			}
			charge(r.symbol.Section, target, 4+uint64(o.file.ByteOrder.Uint32(contents[r.section][r.offset-8:])))
		case strings.HasPrefix(from.Name, ".rodata") && to.Flags&elf.SHF_EXECINSTR != 0 && elf.ST_TYPE(r.symbol.Info) == elf.STT_SECTION:
			charge(r.symbol.Section, target, 4)
		case strings.HasPrefix(to.Name, ".rodata.cst"):
			charge(r.section, r.offset, to.Entsize/2)
		}
	}
}
