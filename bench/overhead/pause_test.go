package overhead

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/bench/workload"
)

// longLaunches run until they are cancelled.
var longLaunches = []struct {
	name string
	run  func(context.Context, volley.Device) error
}{
	{"huge", func(ctx context.Context, device volley.Device) error {
		_, err := farnessKernel.Run(ctx, volley.Over(1<<24, 1<<24).On(device))
		return err
	}},
	{"endless", func(ctx context.Context, device volley.Device) error {
		return tripleKernel.Run(ctx, volley.Over(1).On(device), []uint32{1})
	}},
}

// BenchmarkCancel times a launch from the call of cancel until Run returns.
func BenchmarkCancel(b *testing.B) {
	timeDuringLaunches(b, func(stop func()) { stop() })
}

// BenchmarkCollect times a whole garbage collection while a launch runs.
func BenchmarkCollect(b *testing.B) {
	timeDuringLaunches(b, func(func()) { runtime.GC() })
}

// timeDuringLaunches reports the median and the worst time of an event, each in
// a launch of its own. The function stop cancels the launch and waits for it.
func timeDuringLaunches(b *testing.B, event func(stop func())) {
	device, err := volley.Open("cpu")
	if err != nil || device.Name() == "go" {
		b.Skip("only a vector back end can pause inside an item")
	}
	for _, launch := range longLaunches {
		b.Run("during="+launch.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				ctx, cancel := context.WithCancel(b.Context())
				done := make(chan error, 1)
				go func() { done <- launch.run(ctx, device) }()
				stop := sync.OnceFunc(func() {
					cancel()
					if err := <-done; !errors.Is(err, context.Canceled) {
						b.Errorf("the launch ended with %v", err)
					}
				})
				time.Sleep(5 * time.Millisecond) // every worker is busy by now
				start := time.Now()
				event(stop)
				times = append(times, time.Since(start))
				stop()
			}
			b.ReportMetric(0, "ns/op") // it would be mostly the sleep
			b.ReportMetric(1e3*workload.Median(times).Seconds(), "median-ms")
			b.ReportMetric(1e3*slices.Max(times).Seconds(), "worst-ms")
		})
	}
}
