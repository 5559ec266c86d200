package isa

import "testing"

func TestAssemblerKeepsToEachFeatureSet(t *testing.T) {
	if testing.Short() || !Available() {
		t.Skip("needs GNU binutils for amd64")
	}
	for _, c := range []struct {
		instruction  string
		avx2, avx512 bool
	}{
		{"vfmadd231ps %ymm0,%ymm1,%ymm2", true, true},
		{"shlx %rax,%rbx,%rcx", true, true},
		{"vaddps %ymm16,%ymm1,%ymm2", false, true},
		{"vpmullq %ymm0,%ymm1,%ymm2", false, true},
		{"kmovq %k1,%rax", false, true},
		{"vplzcntd %zmm0,%zmm1", false, true},
		{"lzcnt %rax,%rbx", false, false},
		{"vpermb %zmm0,%zmm1,%zmm2", false, false},
		{"vpopcntd %zmm0,%zmm1", false, false},
		{"vpdpbusd %zmm0,%zmm1,%zmm2", false, false},
	} {
		for suffix, want := range map[string]bool{"AVX2": c.avx2, "AVX512": c.avx512} {
			if err := assemble(t.Context(), suffix, []string{c.instruction}); (err == nil) != want {
				t.Errorf("%s in %s: got error %v, want accepted = %t", c.instruction, suffix, err, want)
			}
		}
	}
}
