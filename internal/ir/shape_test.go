package ir

import "testing"

func TestTripCounts(t *testing.T) {
	for _, c := range []struct {
		span, step int
		comparison string
		want       int
	}{{16, 1, "lt", 16}, {16, 1, "le", 17}, {10, 4, "lt", 3}, {-18, -3, "ge", 7}, {-18, -3, "gt", 6}, {-6, -2, "ne", 3}, {7, 2, "ne", 0}, {5, -1, "lt", 0}} {
		if got := trips(c.span, c.step, c.comparison); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestWhatForbidsInliningOrAFramePointer(t *testing.T) {
	const plain = "define void @f() #0 {\n  ret void\n}\nattributes #0 = { \"target-cpu\"=\"x86-64\" }\n"
	for text, want := range map[string][2]bool{
		plain: {true, true},
		plain + "attributes #1 = { \"target-cpu\"=\"x86-64\" \"target-features\"=\"+avx2\" }\n": {false, true},
		plain + "!0 = !{i32 1, !\"SemanticInterposition\", i32 1}\n":                            {false, true},
		plain + "attributes #1 = { \"frame-pointer\"=\"non-leaf\" }\n":                          {true, false},
		"define weak void @f() {\n  ret void\n}\n":                                              {false, true},
		"define void @f() section \".ram\" {\n  ret void\n}\n":                                  {false, true},
		"define void @f() {\n  call void asm sideeffect \"nop\", \"~{rbp}\"()\n  ret void\n}\n": {true, false},
		"define void @f() {\n  call void asm sideeffect \"nop\", \"~{rbx}\"()\n  ret void\n}\n": {true, true},
	} {
		if m := Parse([]byte(text)); [2]bool{m.Functions[0].Portable, m.FreeFrame()} != want {
			t.Errorf("want %v for\n%s", want, text)
		}
	}
}
