package testjobs

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/spark"
)

// Everything has a field of each kind of type.
type Everything struct {
	Flag    bool
	Small   int8
	Count   uint64
	Ratio   float32
	Text    string `spark:"some text"`
	Blob    []byte
	At      time.Time
	Day     spark.Date
	Took    time.Duration
	Maybe   *int32
	Vector  []float64
	Words   []*string
	Grid    [][2]int16
	Weights map[string]float64
	Inner   struct {
		Z    complex128
		Tags []string
	}
}

// A Place is what a task knows about itself.
type Place struct {
	Part, Cores           int
	Row                   int64
	GPUs, Visible, Device string
}

type number struct{ n int64 }

var options = struct {
	// The attempt that is first to create the marker kills its victim: "worker" or "executor".
	marker, victim string
	partition      int
	copies         int
}{copies: 1}

func init() {
	spark.Map("echo", func(_ context.Context, _ *spark.Task, in Everything) (Everything, error) { return in, nil })
	spark.Map("place", place)
	spark.Map("shout", shout)
	spark.Map("harm", harm).WithOptions(&options)
	spark.MapPartition("repeat", repeat).WithOptions(&options)
	spark.MapPartition("twice", func(_ context.Context, _ *spark.Task, rows iter.Seq[number], emit func(int)) error {
		emit(len(slices.Collect(rows)) + len(slices.Collect(rows)))
		return nil
	})
	spark.Reduce("add", add)
	spark.MapTeam("together", together).WithOptions(&options)
}

func place(_ context.Context, t *spark.Task, _ struct{}) (Place, error) {
	return Place{t.Partition, runtime.GOMAXPROCS(0), t.Row, strings.Join(t.GPUs, ","), os.Getenv("CUDA_VISIBLE_DEVICES"), volley.Default().Name()}, nil
}

func shout(_ context.Context, _ *spark.Task, in struct{ word string }) (string, error) {
	switch in.word {
	case "error":
		return "", errors.New("asked to fail")
	case "panic":
		panic("asked to panic")
	case "print":
		fmt.Println("N\x00\x00\x00\x00 stray output")
	case "exit":
		fmt.Println("asked to exit")
		os.Exit(3)
	}
	return strings.ToUpper(in.word), nil
}

func harm(_ context.Context, t *spark.Task, in number) (number, error) {
	if t.Row == 50_000 {
		return in, strike(t)
	}
	return in, nil
}

func strike(t *spark.Task) error {
	if options.victim == "" || t.Partition != options.partition || os.Mkdir(options.marker, 0o700) != nil {
		return nil
	}
	victim, err := os.FindProcess(map[string]int{"worker": os.Getpid(), "executor": os.Getppid()}[options.victim])
	if err == nil {
		err = victim.Kill()
	}
	if err == nil {
		time.Sleep(time.Hour) // a worker must not outlive its executor, whatever it is doing
	}
	return err
}

func repeat(_ context.Context, _ *spark.Task, rows iter.Seq[number], emit func(number)) error {
	for r := range rows {
		for range options.copies {
			emit(r)
		}
	}
	return nil
}

type vector struct{ v []float32 }

func add(ctx context.Context, _ *spark.Task, a, b vector) (vector, error) {
	return a, saxpyKernel.Run(ctx, volley.Over(len(a.v)), 1, b.v, a.v)
}

// A Member is what a rank has learnt.
type Member struct {
	Rank, Size int
	Sum        int64
}

func together(ctx context.Context, t *spark.Task, team *pgas.Team, rows iter.Seq[number], emit func(Member)) error {
	sum := make([]int64, 1)
	for r := range rows {
		sum[0] += r.n
	}
	if err := strike(t); err != nil {
		return err
	}
	err := pgas.AllReduce(ctx, team, sum, sum, pgas.Sum)
	emit(Member{team.Rank(), team.Size(), sum[0]})
	return err
}
