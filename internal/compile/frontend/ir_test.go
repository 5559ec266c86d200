package frontend_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// operations lists the floating-point operations of a function, in order.
func operations(f *ir.Func) string {
	var names []string
	ir.Walk(f.Body, func(n *ir.Node) {
		if n.Op.IsPure() && n.Type.IsFloat() {
			names = append(names, n.Op.String()+strings.TrimPrefix(n.Type.String(), "f"))
		}
	})
	return strings.Join(names, " ")
}

func TestFusionAndNarrowingFollowTheSyntax(t *testing.T) {
	tests := []struct{ statement, want string }{
		{"z = x*y + z", "fma32"},
		{"z = z + (x * y)", "fma32"},
		{"z = x*y - z", "neg32 fma32"},
		{"z = z - x*2", "neg32 fma32"},
		{"z += x * y", "fma32"},
		{"z -= x * y", "neg32 fma32"},
		{"z = x*y*z + z", "mul32 fma32"},
		{"z = x*y + y*z", "mul32 mul32 add32"},
		{"z = x*y + y*z + z*x", "mul32 mul32 add32 fma32"},
		{"z = x*y + 2*3", "fma32"},
		{"z = 2*3 + z", "add32"},
		{"z = float32(x*y) + z", "mul32 add32"},
		{"t := x * y; z += t", "mul32 add32"},
		{"z = -(x * y) + z", "mul32 neg32 add32"},
		{"z = x/y + z", "div32 add32"},
		{"z = float32(math.Sqrt(float64(x)))", "sqrt32"},
		{"z = float32(math.FMA(float64(x), 0.5, float64(z)))", "fma32"},
		{"z = float32(math.FMA(float64(x), 0.1, 1))", "floattofloat64 fma64 floattofloat32"},
		{"z = float32(math.Sqrt(float64(x)) + 1)", "floattofloat64 sqrt64 add64 floattofloat32"},
	}
	text := "import \"math\"\n"
	for i, test := range tests {
		text += fmt.Sprintf("//volley:kernel reduce=sum\nfunc k%d(_ volley.Item, x, y, z float32) float32 { %s; return z }\n", i, test.statement)
	}
	for i, k := range lowerSource(t, text) {
		if got := operations(k.IR.Func); got != tests[i].want {
			t.Errorf("%s: got %q, want %q", tests[i].statement, got, tests[i].want)
		}
	}
}

func TestShapeOfLoopsAndUpdates(t *testing.T) {
	k := lowerSource(t, `//volley:kernel
		func k(it volley.Item, n int, counts []int32) {
			untouched := it.X
			for i := 0; i < n; i++ {
				if i == 3 {
					continue
				}
				local := i + untouched
				counts[local] += 2
			}
		}`)[0]
	const want = `func() {
  block L0 {
    loop L1 (v0 i64) 0 {
      v1 bool = lt v0 arg0
      if L2 v1 {
        break L2
      } else {
        break L1
      }
      block L3 {
        v2 bool = eq v0 3
        if L4 v2 {
          break L3
        } else {
          break L4
        }
        v3 i64 = add v0 item.X
        v4 bool = ltu v3 len0
        check site0 v4 v3 len0
        v5 i64 = add 0 v3
        v6 i32 = load buf0 v5
        v7 i32 = add v6 2
        store buf0 v5 v7
        break L3
      }
      v8 i64 = add v0 1
      continue L1 v8
    }
    break L0
  }
  return
}
`
	if got := k.IR.Func.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestSitesNameTheUsersLines(t *testing.T) {
	k := lowerSource(t, `import "math/bits"
		func at(x []uint64, i int) uint64 {
			return x[i]
		}
		//volley:kernel
		func k(it volley.Item, x []uint64) {
			q, _ := bits.Div64(1, 2,
				at(x, it.X))
//line other.go:99
			x[0] = q
		}`)[0]
	var lines []int
	for _, site := range k.IR.Sites {
		if site.Pos.File != testdataPath+"/scratch/k.go" {
			t.Errorf("a site is in %s", site.Pos.File)
		}
		lines = append(lines, site.Pos.Line)
	}
	if want := []int{5, 9, 9, 12}; !slices.Equal(lines, want) {
		t.Errorf("got sites on lines %v, want %v", lines, want)
	}
}

func TestOnlyArraysThatNeedMemoryGetIt(t *testing.T) {
	tests := []struct {
		statements string
		private    int // bytes
	}{
		{"var a [16]int32; a[it.X] = 1; x[0] = a[it.Y]", 0},
		{"var a [17]int32; a[it.X] = 1; x[0] = a[it.Y]", 68},
		{"var a [32]int32; for i := range a { a[i] = x[i] }; for _, v := range a { x[0] *= v }", 0},
		{"var a [6][8]int32; for i := range 6 { for j := range 8 { a[i][j] = x[i+j] } }; b := a; x[0] = b[2][3]", 0},
		{"var a [300]int32; a[1] = x[1]; x[0] = a[1]", 1200},
		{"a := [...]int32{1, 2, 3, 40: 4}; x[0] = a[it.X]", 0},
		{"b := table; x[0] = b[it.X]", 0},
		{"table[1] = 0; x[0] = table[it.X]", 2000},
	}
	text := ""
	for i, test := range tests {
		text += fmt.Sprintf("//volley:kernel\nfunc k%d(it volley.Item, x []int32, table [500]int32) { %s }\n", i, test.statements)
	}
	for i, k := range lowerSource(t, text) {
		private := 0
		for _, b := range k.IR.Buffers {
			private += b.Count * b.ElemSize
		}
		if private != tests[i].private {
			t.Errorf("%s takes %d bytes, want %d", tests[i].statements, private, tests[i].private)
		}
	}
}

func TestCopyBetweenOverlappingArguments(t *testing.T) {
	k := lowerSource(t, "//volley:kernel\nfunc k(_ volley.Item, dst, src []int16) { copy(dst[1:], src) }\n")[0]
	for to := range 6 {
		got := []int16{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
		want := slices.Clone(got)
		copy(want[to+1:], want[3:7])
		_, fault := bind(t, k, []reflect.Value{reflect.ValueOf(got[to:]), reflect.ValueOf(got[3:7])}).Run(k.IR.Func)
		if fault != nil || !slices.Equal(got, want) {
			t.Errorf("to element %d: got %v and fault %v, want %v", to+1, got, fault, want)
		}
	}
}
