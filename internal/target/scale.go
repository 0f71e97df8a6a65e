package target

import (
	"debug/elf"
	"slices"
)

// Scale estimates, without a link, what one source's object adds to a program.
type Scale struct {
	Free  map[string]bool    // functions that the linker drops, or takes from another object
	Owed  map[string]float64 // those that it would take from another object if this one lacked them
	Entry float64            // what the linker adds for each function
}

// Scales returns one for each part of object, given what it links to.
func Scales(object, image Object) []Scale {
	linked, owner, copies := image.Functions(), map[string]int{}, map[string]int{}
	for i, part := range object.Parts {
		for _, s := range part.symbols() {
			if elf.ST_BIND(s.Info) == elf.STB_WEAK && s.Section != elf.SHN_UNDEF {
				if copies[s.Name]++; copies[s.Name] == 1 {
					owner[s.Name] = i
				}
			}
		}
	}
	entry := 0.0
	for _, part := range image.Parts {
		if slices.ContainsFunc(part.sections(), func(s *elf.Section) bool { return s.Name == ".eh_frame_hdr" }) {
			entry = 8
		}
	}
	scales := make([]Scale, len(object.Parts))
	for i, part := range object.Parts {
		scales[i] = Scale{map[string]bool{}, map[string]float64{}, entry}
		for name, size := range part.Functions() {
			if len(linked) > 0 && linked[name] == 0 || copies[name] > 1 && owner[name] != i {
				scales[i].Free[name] = true
			} else if copies[name] > 1 {
				scales[i].Owed[name] = size
			}
		}
	}
	return scales
}

// Weigh returns the bytes that an object adds, in all and by function.
func (s Scale) Weigh(o Object) (size float64, functions map[string]float64) {
	size, functions = float64(o.Size()), o.Functions()
	for name, bytes := range functions {
		if s.Free[name] {
			size -= bytes
			delete(functions, name)
		} else {
			size, functions[name] = size+s.Entry, bytes+s.Entry
		}
	}
	for name, bytes := range s.Owed {
		if functions[name] == 0 {
			size += bytes + s.Entry
		}
	}
	return size, functions
}
