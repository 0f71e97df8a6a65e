package cmdline

import (
	"os"
	"slices"
	"strings"
	"unicode"
)

// Expand puts the words of each @FILE in its place. As with the compilers, one that cannot
// be read stays a word. So does one that names itself, and any after mostFiles.
func Expand(args []string, dir string) []string {
	const mostFiles = 2000 // as GCC has it
	var open []string
	var expand func(args []string) []string
	read := 0
	expand = func(args []string) (all []string) {
		for _, arg := range args {
			if name, ok := strings.CutPrefix(arg, "@"); ok && read < mostFiles && !slices.Contains(open, name) {
				if text, err := os.ReadFile(Abs(dir, name)); err == nil {
					read, open = read+1, append(open, name)
					all = append(all, expand(Split(strings.TrimPrefix(string(text), "\ufeff")))...)
					open = open[:len(open)-1]
					continue
				}
			}
			all = append(all, arg)
		}
		return all
	}
	return expand(args)
}

// Split cuts text into words by the rules of response files: quotes and backslashes count,
// and nothing is expanded.
func Split(text string) (words []string) {
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word, inWord = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote != 0 || c > unicode.MaxASCII || !unicode.IsSpace(rune(c)):
			word, inWord = append(word, c), true
		case inWord:
			words, word, inWord = append(words, string(word)), nil, false
		}
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}
