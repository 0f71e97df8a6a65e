package recipe

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Limits on a pipeline's text. clang -O3 has about 120 passes, five deep.
const (
	maxPipelineBytes = 100 << 10
	maxPipelineDepth = 32
)

var passName = regexp.MustCompile(`^[\w.-]+`)

// ParsePipeline reads LLVM's pipeline syntax. White space may stand for a comma
// and names may have leading dashes, as on the old opt command line. It checks
// only syntax: Catalogue.Resolve checks names and nesting.
func ParsePipeline(text string) (Pipeline, error) {
	if len(text) > maxPipelineBytes {
		return nil, fmt.Errorf("the pipeline is longer than %d KiB", maxPipelineBytes>>10)
	}
	p, rest, err := parseList(text, 0)
	if err == nil && rest != "" {
		err = fmt.Errorf("the pipeline has a ) without a ( at %.30q", rest)
	}
	return p, err
}

func parseList(text string, depth int) (list Pipeline, rest string, err error) {
	if depth > maxPipelineDepth {
		return nil, "", fmt.Errorf("the pipeline nests deeper than %d levels", maxPipelineDepth)
	}
	for {
		text = strings.TrimLeftFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		if text == "" || text[0] == ')' {
			return list, text, nil
		}
		var pass Pass
		if pass, text, err = parseHead(text); err != nil {
			return nil, "", err
		}
		if inner, ok := strings.CutPrefix(strings.TrimLeftFunc(text, unicode.IsSpace), "("); ok {
			if pass.Passes, text, err = parseList(inner, depth+1); err != nil {
				return nil, "", err
			}
			if text, ok = strings.CutPrefix(text, ")"); !ok {
				return nil, "", fmt.Errorf("the pipeline lacks the ) that closes %s(", pass.Name)
			}
			if !pass.isAdaptor() {
				continue
			}
		}
		list = append(list, pass)
	}
}

func parseHead(text string) (Pass, string, error) {
	name := passName.FindString(text)
	pass := Pass{Name: strings.TrimLeft(name, "-")}
	if pass.Name == "" {
		return Pass{}, "", fmt.Errorf("the pipeline needs a pass name at %.30q", text)
	}
	rest, hasParams := strings.CutPrefix(text[len(name):], "<")
	if !hasParams {
		return pass, rest, nil
	}
	params, rest, closed := strings.Cut(rest, ">")
	if !closed || strings.ContainsAny(params, "<(),'") {
		return Pass{}, "", errors.New("the pipeline lacks the > that closes " + pass.Name + "<; parameters are separated by ;")
	}
	pass.Params = slices.Clip(strings.FieldsFunc(params, func(r rune) bool { return r == ';' || unicode.IsSpace(r) }))
	return pass, rest, nil
}
