package ir

import "regexp"

var variableAlloca = regexp.MustCompile(` = alloca .*, i\d+ %`)

// VariableFrame returns the name of a function whose frame has no fixed size, or "".
func (m Module) VariableFrame() (name string) {
	at := variableAlloca.FindIndex(m.text)
	for _, f := range m.Functions {
		if at != nil && f.body <= at[0] {
			name = f.Name
		}
	}
	return name
}
