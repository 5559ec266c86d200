// Package speed times an example's kernel beside plain Go.
package speed

import (
	"fmt"
	"time"

	"github.com/volley-hpc/volley"
)

// Times adds up the time that each side has spent on the same work.
type Times struct {
	Volley, Plain time.Duration
}

// Compare calls both functions and adds their times.
func (t *Times) Compare(launch func() error, plain func()) error {
	start := time.Now()
	if err := launch(); err != nil {
		return err
	}
	middle := time.Now()
	plain()
	t.Volley += middle.Sub(start)
	t.Plain += time.Since(middle)
	return nil
}

func (t Times) String() string {
	return fmt.Sprintf("Volley on %s: %.2f ms; plain Go on one core: %.2f ms (%.1fx)",
		volley.Default().Name(), 1e3*t.Volley.Seconds(), 1e3*t.Plain.Seconds(), float64(t.Plain)/float64(max(t.Volley, 1)))
}
