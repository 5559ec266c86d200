// Command pi estimates pi on Spark by throwing darts, first with a function of each
// row and then with one of each partition.
//
// Usage:
//
//	go run ./examples/spark/pi [-rounds N] [-darts N]
package main

import (
	"context"
	"flag"
	"fmt"
	"iter"
	"strconv"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/spark"
	"github.com/volley-hpc/volley/vrand"
)

//go:generate go tool volley gen

//volley:kernel reduce=sum
func throw(it volley.Item, seed uint64) int {
	random := vrand.New(seed, it.X)
	x, y := random.Float32(), random.Float32()
	if x*x+y*y < 1 {
		return 1
	}
	return 0
}

// options reach the executors through the view; the driver's flags do not.
var options struct{ darts int }

type score struct{ hits, darts int }

// scoreRound throws the darts of one row. Its stream depends only on where the row
// is, so a task that is tried again throws the same darts.
func scoreRound(ctx context.Context, t *spark.Task, _ struct{}) (score, error) {
	// Prepare. On(device) would choose one; without it, a small round stays on the CPU.
	seed, darts := uint64(t.Partition)<<32+uint64(t.Row), volley.Over(options.darts)
	// Run.
	hits, err := throwKernel.Run(ctx, darts, seed)
	// Finish.
	return score{hits, options.darts}, err
}

// scorePartition throws the darts of all its rows in one launch.
func scorePartition(ctx context.Context, t *spark.Task, rounds iter.Seq[struct{}], emit func(score)) error {
	darts := 0
	for range rounds {
		darts += options.darts
	}
	hits, err := throwKernel.Run(ctx, volley.Over(darts), uint64(t.Partition))
	emit(score{hits, darts})
	return err
}

var (
	rounds = flag.Int("rounds", 100, "the `number` of rows")
	darts  = flag.Int("darts", 1_000_000, "the `number` of darts in each")
)

func main() {
	flag.Parse()
	spark.Map("round", scoreRound).WithOptions(&options)
	spark.MapPartition("partition", scorePartition).WithOptions(&options)
	spark.Main(run)
}

func run(ctx context.Context, s *spark.Session) error {
	if err := s.Exec(ctx, fmt.Sprintf("CREATE TEMP VIEW rounds AS SELECT * FROM range(%d)", *rounds)); err != nil {
		return err
	}
	for _, function := range []string{"round", "partition"} {
		err := s.CreateView(ctx, "scores", "volley", spark.Options{"input": "rounds", "function": function, "darts": strconv.Itoa(*darts)})
		if err != nil {
			return err
		}
		pi, err := spark.One[float64](ctx, s, "SELECT 4 * sum(hits) / sum(darts) FROM scores")
		if err != nil {
			return err
		}
		fmt.Printf("by %s: %.6f\n", function, pi)
	}
	return nil
}
