package ir

import (
	"slices"
	"testing"
)

func TestResultTypes(t *testing.T) {
	c := &Code{types: types{"%pair": "{ i8, [2 x <2 x ptr>] }"}}
	for text, want := range map[string]string{
		`%1 = add nuw nsw i32 %a, 1, !dbg !7`:                                        "i32",
		`%1 = fcmp fast olt <8 x float> %a, %b`:                                      "<8 x i1>",
		`%1 = tail call fastcc noundef range(i32 0, 9) i32 (ptr, ...) @f(ptr %a) #3`: "i32",
		`%1 = call { i64, i1 } asm "a, b <c", "=r"()`:                                "{ i64, i1 }",
		`%1 = getelementptr inbounds nuw [4 x i8], ptr %a, <2 x i64> %b`:             "<2 x ptr>",
		`%1 = getelementptr <4 x i32>, ptr addrspace(256) %a, i64 1`:                 "ptr addrspace(256)",
		`%1 = zext nneg <2 x i8> %a to <2 x i64>`:                                    "<2 x i64>",
		`%1 = select i1 %c, %pair %a, %pair zeroinitializer`:                         "%pair",
		`%1 = extractvalue %pair %a, 1, 0`:                                           "<2 x ptr>",
		`%1 = shufflevector <2 x half> %a, <2 x half> poison, <8 x i32> %m`:          "<8 x half>",
		`%1 = cmpxchg weak ptr %p, i16 %a, i16 %b seq_cst seq_cst, align 2`:          "{ i16, i1 }",
		`%1 = atomicrmw fadd ptr %p, double %a monotonic`:                            "double",
		`%"a = b" = alloca <{ i8, i32 }>, i64 %n, align 16`:                          "ptr",
		`%1 = load atomic volatile ptr, ptr %p acquire, align 8, !nonnull !3`:        "ptr",
	} {
		if got := c.readInstruction(text).Type; got != want {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
	want := []Part{{", 0", "i8", "i8", false, 8}, {", 1, 0", "<2 x ptr>", "<2 x i64>", true, 128}, {", 1, 1", "<2 x ptr>", "<2 x i64>", true, 128}}
	if got := c.Parts("%pair"); !slices.Equal(got, want) || c.Parts("<vscale x 2 x i8>") != nil {
		t.Errorf("parts: %v", got)
	}
}

func TestLiveValues(t *testing.T) {
	// %1 is live through the left arm only; %0 all the way; %dead never.
	b := Read([]byte(`
define i32 @f(i32 %0, i32 %1, ptr %unused) {
  %3 = icmp eq i32 %0, 0
  %dead = add i32 %0, 1
  br i1 %3, label %4, label %6

4:
  call void @llvm.assume(i1 %3)
  %5 = mul i32 %1, %1
  br label %7

6:
  switch i32 %0, label %7 [
    i32 1, label %7
  ]

7:
  %8 = phi i32 [ %5, %4 ], [ 3, %6 ], [ 3, %6 ]
  %9 = add i32 %8, %0
  ret i32 %9
}
`)).Bodies[0]
	want := [][]int{{3, 3, 2}, {2, 2}, {1}, {2, 1, 0}}
	if got := b.Live(); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("live values: %v, want %v", got, want)
	}
}
