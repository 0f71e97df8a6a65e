package recipe

import "testing"

func FuzzPipeline(f *testing.F) {
	for _, seed := range []string{"sroa,gvn", "-licm -inline", "function<eager-inv>(simplifycfg<a;b=1>,loop(licm))", "cgscc(", "a<"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ParsePipeline(text)
		if err != nil {
			return
		}
		if again, err := ParsePipeline(p.String()); err != nil || again.String() != p.String() {
			t.Fatalf("%q is printed as %q, which reads as %q, %v", text, p, again, err)
		}
		if nested, err := catalogue().Read(text); err == nil {
			if again, err := catalogue().Read(nested.String()); err != nil || again.String() != nested.String() {
				t.Fatalf("%q is nested as %q, which reads as %q, %v", text, nested, again, err)
			}
		}
	})
}

func FuzzRecipe(f *testing.F) {
	f.Add("format = 1\n[[unit]]\nlevel = 'O2'\n")
	f.Add("format = 1\ngcc = '12'\n[[unit]]\nlevel = 'Os'\nflags = ['-fno-gcse']\n")
	f.Add("format = 1\nlink = 'merge'\nkeep = ['main']\n[[unit]]\nlevel = 'Oz'\noptions = ['-inline-threshold=5']\n" +
		"[[unit.loop]]\nat = 'f:3'\nunroll = 4\n[[unit.stage]]\nfunctions = ['f']\nattributes = ['noinline']\npasses = 'function(sroa)'\n")
	f.Fuzz(func(t *testing.T, text string) {
		var r, again Recipe
		if ReadNames([]byte(text)); r.UnmarshalText([]byte(text)) != nil {
			return
		}
		written, err := r.MarshalText()
		if err == nil {
			err = again.UnmarshalText(written)
		}
		if err != nil || again.Compact().Identity() != r.Compact().Identity() {
			t.Fatalf("%v: it is written as another recipe:\n%s", err, written)
		}
		_, _ = catalogue().ResolveRecipe(r)
	})
}
