package target

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
)

// LayoutCycle successive layouts put code at each 16-byte offset of a cache line.
// That alone can change a loop's speed by a third.
const LayoutCycle = 4

// InLayout returns tuned code between paddings, one that moves it and one that moves
// the harness. Layout 0 has none: it is that of the delivered program.
func (h *Host) InLayout(ctx context.Context, code []string, layout int) (Inputs, error) {
	if layout == 0 || !h.program.Platform.IsHost() { // elsewhere there is no cache, or no room
		return Inputs{Code: code}, nil
	}
	before, err := h.padding(ctx, layout)
	if err != nil {
		return Inputs{}, err
	}
	after, err := h.padding(ctx, layout+layout/LayoutCycle)
	return Inputs{Code: code, Before: []string{before}, After: []string{after}}, err
}

// padding returns an object that puts what follows it at an offset within a cache
// line, whatever comes before.
func (h *Host) padding(ctx context.Context, steps int) (string, error) {
	const step = 1040 // 16 more than a multiple of 64, and a quarter of a page
	path := filepath.Join(h.dir, fmt.Sprintf("padding-%d.o", steps))
	return h.paddings.Do(memo.Key{}.With(path), func() (string, error) {
		var text strings.Builder
		text.WriteString(".section .note.GNU-stack,\"\",%progbits\n")
		for _, section := range []string{".text", ".data", ".bss"} {
			fmt.Fprintf(&text, "%s\n.p2align 6\n.zero %d\n", section, steps*step)
		}
		args := slices.Concat([]string{h.tc.Compiler()}, h.program.Flags, []string{"-c", "-x", "assembler", "-", "-o", path})
		_, err := proc.Tool{Args: args, Stdin: []byte(text.String()), Dir: h.program.Sources[0].Dir}.Run(ctx)
		return path, err
	})
}
