package ir

import "strings"

// fields splits text at the commas, and each part at the spaces, that stand outside
// all brackets and quotes. So a vector type, or a callee with its arguments, is one word.
func fields(text string) [][]string {
	all := [][]string{nil}
	depth, start, quoted := 0, 0, false
	for i := range len(text) + 1 {
		c := byte(' ')
		if i < len(text) {
			c = text[i]
		}
		switch {
		case c == '"' || quoted: // a quote inside a string is written \22
			quoted = quoted != (c == '"')
		case c == '(' || c == '[' || c == '{' || c == '<':
			depth++
		case c == ')' || c == ']' || c == '}' || c == '>':
			depth--
		case depth == 0 && (c == ' ' || c == ','):
			if last := &all[len(all)-1]; i > start {
				*last = append(*last, text[start:i])
			}
			if start = i + 1; c == ',' {
				all = append(all, nil)
			}
		}
	}
	return all
}

// inside returns the fields between a word's outermost brackets.
func inside(word string) [][]string { return fields(word[1 : len(word)-1]) }

func inName(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || strings.IndexByte("-$._", c) >= 0
}

// Rename returns text with each name that starts with % replaced by what to gives
// for it. Such a name is a value's, a block's or a type's.
func Rename(text string, to func(name string) string) string {
	var out strings.Builder
	for {
		start := strings.IndexAny(text, `%"`)
		if start < 0 {
			return out.String() + text
		}
		end := start
		if text[start] == '%' {
			end++
		}
		if strings.HasPrefix(text[end:], `"`) {
			end += 2 + strings.IndexByte(text[end+1:], '"')
		}
		for end < len(text) && inName(text[end]) {
			end++
		}
		out.WriteString(text[:start])
		if text[start] == '%' {
			out.WriteString(to(text[start:end]))
		} else {
			out.WriteString(text[start:end])
		}
		text = text[end:]
	}
}

// names returns the names in text that start with %.
func names(text string) (found []string) {
	Rename(text, func(name string) string {
		found = append(found, name)
		return ""
	})
	return found
}
