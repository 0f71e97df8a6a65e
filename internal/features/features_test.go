package features

import (
	"slices"
	"testing"
)

const module = `@total = global i32 0, align 4
@next = internal global ptr null, align 8

define i32 @sum(ptr noalias noundef %0, ptr %1, i32 %2) {
  %4 = alloca i32, align 4
  store i32 0, ptr %4, align 4, !tbaa !5
  br label %5

5:                                                ; preds = %8, %3
  %6 = phi i32 [ 0, %3 ], [ %15, %8 ]
  %7 = icmp slt i32 %6, %2
  br i1 %7, label %8, label %16

8:                                                ; preds = %5
  %9 = mul i32 %2, 3
  %10 = getelementptr inbounds i32, ptr %0, i32 %6
  store i32 %9, ptr %10, align 4
  %11 = load i32, ptr %10, align 4
  %12 = load i32, ptr %1, align 4
  %13 = load atomic i32, ptr @total seq_cst, align 4
  %14 = mul i32 %2, 3
  %15 = add nsw i32 %6, 1
  br label %5, !llvm.loop !9

16:                                               ; preds = %5
  %17 = call i32 @"odd (name"(ptr noundef @sum, i64 1)
  %18 = load i32, ptr %4, align 4
  ret i32 %18
}

define void @jump(ptr %0) {
  call void %0()
  call void asm sideeffect "nop, (%0)", "r,~{memory}"(i32 1)
  ret void
}
`

// Each value is worked out by hand from the text above.
func TestCountsOfASmallModule(t *testing.T) {
	p := NewExtractor().Read([]byte(module))
	check := func(v Vector, want map[string]float64) {
		t.Helper()
		for name, value := range want {
			if got := v[slices.Index(Names(), name)]; got != value {
				t.Errorf("%s is %g, want %g", name, got, value)
			}
		}
	}
	check(p.Named("sum").Vector(), map[string]float64{
		"milepost.blocks": 4, "milepost.edges": 4, "milepost.two_in_two_out": 1, "milepost.one_in_one_out": 1, "milepost.instructions": 18,
		"milepost.mean_instructions": 4.5, "milepost.mean_phi_operands": 2, "milepost.conditional_branches": 1, "milepost.direct_calls": 1,
		"milepost.function_addresses": 1, "milepost.indirect_references": 3, "milepost.constant_assignments": 1, "milepost.constant_operations": 3,
		"milepost.zeros": 2, "milepost.ones": 2, "milepost.constants_64": 1, "milepost.globals": 1, "milepost.global_pointers": 0, "milepost.pointer_argument_calls": 1,
		"count.load": 4, "count.mul": 2, "count.back_edges": 1, "count.in_loops": 12, "count.in_nests": 0,
		"data.parameters": 3, "data.unused": 5, "data.carried_uses": 1, "data.invariant": 2, "data.repeated": 1, "data.phi_constants": 1,
		"memory.read_after_write": 1, "memory.after_store": 1, "memory.first_loads": 2, "memory.invariant_loads": 2, "memory.ordered": 1, "memory.read_only_loads": 2,
		"alias.stack": 2, "alias.restrict": 2, "alias.parameter": 1, "alias.global": 1, "alias.indexed": 2, "alias.typed": 1, "alias.private": 1,
		"alias.must": 2, "alias.may": 1, "alias.no": 6,
	})
	check(p.Vector(), map[string]float64{"count.functions": 2, "count.call": 3, "milepost.indirect_calls": 1, "milepost.mean_instructions": 4.2})
}

func TestTablesMatchTheirConstants(t *testing.T) {
	for name, i := range map[string]int{
		"milepost.global_pointers": globalPointers, "count.freeze": otherOpcodes - 1, "count.in_nests": inNests, "data.phi_constants": phiConstants,
		"memory.read_only_loads": readOnlyLoads, "alias.no": len(All) - 1,
	} {
		if All[i].Name != name {
			t.Errorf("feature %d is %s, want %s", i, All[i].Name, name)
		}
	}
	if Milepost != 55 || ROICF != 123 || len(All) != Milepost+ROICF {
		t.Errorf("there are %d and %d features, and %d names", Milepost, ROICF, len(All))
	}
}
