package randkernel

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/randkernel/runner"
)

// compareOptimized holds the optimised IR to the fault of every item.
func (s *sample) compareOptimized(l *launch, got, want *outcome) error {
	for _, faults := range []map[[3]int]runner.Fault{want.faults, got.faults} {
		for item := range faults {
			if got.faults[item] != want.faults[item] {
				return fmt.Errorf("item %v has fault %+v, want %+v", item, got.faults[item], want.faults[item])
			}
		}
	}
	if len(want.faults) > 0 {
		return nil
	}
	return errors.Join(s.compareArgs(l, got.Args, want), compareTotals(got.Totals, want))
}

// compareDevice allows the plain function what Go does: any order for the faults
// within a statement, and for the terms of a float sum.
func (s *sample) compareDevice(l *launch, got *runner.Response, want *outcome) error {
	plain := l.Device == plainDevice
	switch {
	case got.Error != "":
		return errors.New(got.Error)
	case got.Fault != nil:
		fault, faults := want.faults[got.Fault.Item]
		if !faults {
			return fmt.Errorf("item %v does not fault, but got %q", got.Fault.Item, got.Fault.Text)
		}
		if !plain && (got.Fault.Line != fault.Line || !strings.Contains(got.Fault.Text, fault.Text)) {
			return fmt.Errorf("got fault %+v, want %+v", *got.Fault, fault)
		}
		return nil
	case len(want.faults) > 0:
		for _, fault := range want.faults {
			return fmt.Errorf("no fault, want one of %d such as %+v", len(want.faults), fault)
		}
	case plain && s.ordersFloats():
		return s.compareArgs(l, got.Args, want)
	}
	return errors.Join(s.compareArgs(l, got.Args, want), compareTotals(got.Totals, want))
}

func (s *sample) ordersFloats() bool {
	r := s.kernel.IR.Reduction
	return r != nil && r.Ordered && strings.Contains(s.kernel.Result.String(), "float")
}

func (s *sample) compareArgs(l *launch, got [][]byte, want *outcome) error {
	for arg, t := range l.types {
		if bytes.Equal(got[arg], want.Args[arg]) {
			continue
		}
		for i := range len(got[arg]) / t.Size() {
			if err := compareValue(t, decode(t, got[arg], i), decode(t, want.Args[arg], i)); err != nil {
				return fmt.Errorf("%s[%d] %w; it was %s", s.kernel.Params[arg].Name(), i, err, show(t, decode(t, l.Args[arg], i)))
			}
		}
	}
	return nil
}

func compareTotals(got []uint64, want *outcome) error {
	if len(got) != len(want.Totals) {
		return fmt.Errorf("the totals hold %d numbers, want %d", len(got), len(want.Totals))
	}
	for i, t := range want.totalTypes {
		if err := compareValue(t, ir.Canonical(t, got[i]), want.Totals[i]); err != nil {
			return fmt.Errorf("number %d of the totals %w", i, err)
		}
	}
	return nil
}

func compareValue(t ir.Type, got, want uint64) error {
	if got == want || t.IsFloat() && math.IsNaN(ir.FloatValue(t, got)) && math.IsNaN(ir.FloatValue(t, want)) {
		return nil
	}
	return fmt.Errorf("is %s, want %s", show(t, got), show(t, want))
}

func show(t ir.Type, bits uint64) string {
	if t.IsFloat() {
		return fmt.Sprintf("%g (%#x)", ir.FloatValue(t, bits), bits)
	}
	return fmt.Sprintf("%d (%#x)", int64(bits), ir.Unsigned(t, bits))
}
