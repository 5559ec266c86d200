package pgastest_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
)

type holdings struct{ goroutines, files, sharedMappings int }

func held() holdings {
	files, _ := os.ReadDir("/proc/self/fd")
	maps, _ := os.ReadFile("/proc/self/maps")
	return holdings{runtime.NumGoroutine(), len(files), strings.Count(string(maps), "memfd:")}
}

func TestAProcessCanJoinOverAndOver(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // no finalizer may close what is forgotten
	job := func(fail bool) {
		errs := pgastest.Errors(t, 4, func(ctx context.Context, world *pgas.Team) error {
			s, err := pgas.Alloc[byte](ctx, world, 1<<16)
			for rank := 0; rank < world.Size() && err == nil; rank++ {
				err = s.Put(ctx, rank, 0, []byte{1})
			}
			if fail && world.Rank() == 1 {
				return errors.New("no luck")
			}
			return errors.Join(err, world.Barrier(ctx))
		}, pgastest.Hosts(0, 0, 1, 1))
		if err := errors.Join(errs...); (err != nil) != fail {
			t.Fatalf("the job ended with %v", err)
		}
	}
	job(false) // for what is set up once
	before := held()
	for i := range 6 {
		job(i%2 == 0)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		now := held()
		if now.goroutines <= before.goroutines && now.files <= before.files && now.sharedMappings == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the process held %+v, and now %+v", before, now)
		}
	}
}
