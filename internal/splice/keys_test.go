package splice

import (
	"strings"
	"testing"
)

const sample = `; ModuleID = 'x'
target triple = "x86_64-pc-linux-gnu"

%struct.pair = type { i32, i32 }

@table = constant [2 x i8] c"#0"

define i32 @first(ptr %0) #0 {
  %2 = getelementptr %struct.pair, ptr %0, i32 0, i32 1
  %3 = load i32, ptr %2, !tbaa !1
  call void @"out side"(ptr @table)
  ret i32 %3
}

define void @second() #1 {
  ret void
}

define void @third() #1 {
  ret void
}

define void @throws() #1 personality ptr null {
  ret void
}

declare void @"out side"(ptr) #2

attributes #0 = { minsize }
attributes #1 = { optsize }
attributes #2 = { nounwind }

!llvm.module.flags = !{!0}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{!2, !2, i64 0}
!2 = distinct !{!2, !"int"}
`

func TestKeyFollowsWhatCodeDependsOn(t *testing.T) {
	base := Keys([]byte(sample))
	if len(base) != 4 || base[1] == base[2] || base[3] != [16]byte{} {
		t.Fatalf("got %v", base)
	}
	for _, test := range []struct {
		edits   []string
		changes bool
	}{
		{[]string{"#2", "#7", "!2", "!9"}, false},
		{[]string{"optsize", "cold"}, false},
		{[]string{"  ret i32 %3\n", "  ret i32 %3\n  uselistorder i32 0, { 1, 0 }\n"}, false},
		{[]string{"  ret i32 %3\n", "  ret i32 %3\n  uselistorder ptr %0, { 1, 0 }\n"}, true},
		{[]string{"minsize", "cold"}, true},
		{[]string{"nounwind", "noreturn"}, true},
		{[]string{"{ i32, i32 }", "{ i64, i32 }"}, true},
		{[]string{`c"#0"`, `c"#1"`}, true},
		{[]string{`"int"`, `"char"`}, true},
		{[]string{`Level", i32 2`, `Level", i32 1`}, true},
	} {
		edited := Keys([]byte(strings.NewReplacer(test.edits...).Replace(sample)))
		if (edited[0] != base[0]) != test.changes {
			t.Errorf("%q changes the key: %v", test.edits, !test.changes)
		}
	}
	for _, edit := range [][]string{{"x86_64", "aarch64"}, {"@table", "@0"}, {"ptr @table)", "ptr blockaddress(@first, %1))"}} {
		if Keys([]byte(strings.NewReplacer(edit...).Replace(sample))) != nil {
			t.Errorf("a module with %s is spliced", edit[1])
		}
	}
}
