// Package suggest finds the valid name that a mistyped one was meant to be.
package suggest

import (
	"fmt"

	"github.com/agnivade/levenshtein"
)

// Hint returns `; did you mean "x"?` for the valid name nearest to typed, or
// "" when none is near.
func Hint(typed string, valid []string) string {
	if len(typed) > 100 {
		return ""
	}
	best, least := "", len(typed)/3+2
	for _, name := range valid {
		if d := levenshtein.ComputeDistance(typed, name); d < least || d == least && name < best {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
