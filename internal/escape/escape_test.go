package escape

import "testing"

// deepen is called through a variable, so its argument would escape.
var deepen func(depth int, p *int)

func init() {
	deepen = func(depth int, p *int) {
		var padding [256]byte
		if depth > 0 {
			deepen(depth-1, p)
		}
		*p += 1 + int(padding[depth%len(padding)])
	}
}

func TestAHiddenPointerFollowsTheStack(t *testing.T) {
	var count int
	p := Hide(&count)
	deepen(999, p)
	deepen(9999, p)
	if *p != 11000 || count != 11000 {
		t.Errorf("the pointer sees %d and the variable %d", *p, count)
	}
}

func TestOnlyContentsEscape(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		var stays, leaves int
		deepen(0, Hide(&stays))
		holder := struct{ p *int }{&leaves}
		Contents(&holder)
	})
	if allocations != 1 {
		t.Errorf("%v allocations", allocations)
	}
}

// Under -race, some depth leaves Hide with no room for a further call.
func TestHidingAtEveryStackDepth(t *testing.T) {
	var descend func(depth int) bool
	descend = func(depth int) bool {
		if depth > 0 {
			return descend(depth - 1)
		}
		var local int
		*Hide(&local) = 1
		return local == 1
	}
	for depth := range 1000 {
		done := make(chan bool)
		go func() { done <- descend(depth) }()
		if !<-done {
			t.Fatalf("at depth %d the pointer led elsewhere", depth)
		}
	}
}
