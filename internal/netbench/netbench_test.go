package netbench

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
)

func TestAWrongElementFailsTheRow(t *testing.T) {
	op := &operations[slices.Index(Names(), "allgather")]
	right := op.call
	t.Cleanup(func() { op.call = right })
	op.call = func(ctx context.Context, b *bench, send, recv []float64, n int) error {
		err := right(ctx, b, send, recv, n)
		recv[n+1] += float64(b.me)
		return err
	}
	outcomes := pgastest.Errors(t, 2, func(ctx context.Context, world *pgas.Team) error {
		return Run(ctx, world, Options{Ops: []string{"allgather"}, Sizes: []int{64}, Budget: time.Hour}, func(Row) { t.Error("a row was reported") })
	})
	if want := "allgather of 64 bytes: wrong result on rank 1"; !strings.Contains(fmt.Sprint(outcomes[1]), want) {
		t.Errorf("got %v, want %q", outcomes, want)
	}
}
