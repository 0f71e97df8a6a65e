package recipe

// OptionRow is an LLVM option on the allow-list.
type OptionRow struct {
	Name      string
	Values    []string // the most promising first; "" is the bare option
	Weights   Weights
	Codegen   bool // it is the code generator's, not the optimiser's
	Tier      Tier
	NotShared bool // wrong on code that may enter a shared library
}

// Option returns the row's option with a value.
func (row OptionRow) Option(value string) string {
	if value == "" {
		return "-" + row.Name
	}
	return "-" + row.Name + "=" + value
}

// guards are options that must accompany others. LLVM takes a forced vector
// width as leave to reorder floating-point sums.
var guards = map[string]string{"force-vector-width": "-hints-allow-reordering=false"}

var optionRows = []OptionRow{
	{Name: "disable-lsr", Values: []string{""}, Weights: Weights{1, 1}, Codegen: true},
	{Name: "inline-threshold", Values: []string{"25"}, Weights: Weights{1, 1}},
}
