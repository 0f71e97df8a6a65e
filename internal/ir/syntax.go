package ir

import (
	"slices"
	"strings"
)

// fields splits text at the commas, and each part at the spaces, that stand outside
// all brackets and quotes. So a vector type, or a callee with its arguments, is one word.
func fields(text string) [][]string {
	all, words := make([][]string, 0, 1+strings.Count(text, ",")), make([]string, 0, 1+strings.Count(text, " "))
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
			if i > start {
				words = append(words, text[start:i])
			}
			if start = i + 1; c == ',' {
				all, words = append(all, slices.Clip(words)), words[len(words):]
			}
		}
	}
	return append(all, words)
}

// inside returns the fields between a word's outermost brackets.
func inside(word string) [][]string { return fields(word[1 : len(word)-1]) }

func inName(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c == '-' || c == '$' || c == '.' || c == '_'
}

// nextName finds the first name that starts with %, outside strings. Such a name is a value's, a block's
// or a type's. start is -1 if there is none.
func nextName(text string) (start, end int) {
	for ; end < len(text); end++ {
		if start = end; text[start] == '%' {
			end++
		}
		if strings.HasPrefix(text[end:], `"`) {
			end += 1 + strings.IndexByte(text[end+1:], '"')
			if text[start] == '%' {
				return start, end + 1
			}
		} else if text[start] == '%' {
			for end < len(text) && inName(text[end]) {
				end++
			}
			return start, end
		}
	}
	return -1, -1
}

// Rename returns text with each such name replaced by what to gives for it.
func Rename(text string, to func(name string) string) string {
	var out strings.Builder
	for start, end := nextName(text); start >= 0; start, end = nextName(text) {
		out.WriteString(text[:start])
		out.WriteString(to(text[start:end]))
		text = text[end:]
	}
	return out.String() + text
}

// firstName returns the first such name, or "", and the text after it.
func firstName(text string) (name, rest string) {
	if start, end := nextName(text); start >= 0 {
		return text[start:end], text[end:]
	}
	return "", ""
}
