package target

import (
	"debug/elf"
	"encoding/binary"
)

// RAM returns data plus bss. Lists of constructors are marked as data, but stay in flash; so is AVR's EEPROM.
func (o Object) RAM() (bytes uint64) {
	for _, part := range o.Parts {
		bytes += part.RAM()
	}
	for _, s := range o.sections() {
		if loaded(s) && s.Flags&elf.SHF_WRITE != 0 && s.Flags&elf.SHF_EXECINSTR == 0 && s.Type != elf.SHT_INIT_ARRAY && s.Type != elf.SHT_FINI_ARRAY && s.Name != ".eeprom" {
			bytes += s.Size
		}
	}
	return bytes
}

// StackFlag has the code generator list each function's frame in a section that is not loaded.
const StackFlag = "-fstack-size-section"

// LargestFrame returns the most stack that one function takes for itself. One whose frame varies is not listed.
func (o Object) LargestFrame() (bytes uint64) {
	for _, s := range o.sections() {
		if s.Name != ".stack_sizes" {
			continue
		}
		address := map[elf.Class]int{elf.ELFCLASS32: 4, elf.ELFCLASS64: 8}[o.file.Class]
		if o.file.Machine == elf.EM_AVR {
			address = 2
		}
		for entries, _ := s.Data(); len(entries) > address; {
			frame, length := binary.Uvarint(entries[address:])
			bytes, entries = max(bytes, frame), entries[address+max(1, length):]
		}
	}
	return bytes
}
