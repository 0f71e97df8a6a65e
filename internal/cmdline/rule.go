package cmdline

import (
	"regexp"
	"strings"
)

var (
	ruleWord    = regexp.MustCompile(`(?:\\ |\S)+`)
	ruleEscapes = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
)

// Prerequisites returns the files in the rule for make that a compiler's -M prints.
func Prerequisites(rule string) (files []string) {
	for _, word := range ruleWord.FindAllString(strings.ReplaceAll(rule, "\\\n", " "), -1) {
		if !strings.HasSuffix(word, ":") {
			files = append(files, ruleEscapes.Replace(word))
		}
	}
	return files
}
