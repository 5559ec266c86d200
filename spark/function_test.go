package spark_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/volley-hpc/volley/internal/spark/testjobs"
	"github.com/volley-hpc/volley/spark"
)

const everything = "SELECT true AS flag, -3Y AS small, 18446744073709551615 AS count, 0.5F AS ratio, 'žluť' AS `some text`, X'00ff' AS blob," + `
	TIMESTAMP'1969-07-20 20:17:40.000001' AS at, DATE'1969-12-30' AS day, INTERVAL '0 00:01:30' DAY TO SECOND AS took, int(null) AS maybe,
	array(1D, 2D, 3D) AS vector, array('a', null) AS words, array(array(1S, 2S), array(3S, 4S)) AS grid, map('k', 1.5D) AS weights,
	named_struct('Z', named_struct('re', 1D, 'im', -1D), 'Tags', array('', 'longer than a slot')) AS inner`

func TestEveryTypeCrossesAFunctionAndReachesTheDriver(t *testing.T) {
	want := testjobs.Everything{
		Flag: true, Small: -3, Count: 1<<64 - 1, Ratio: 0.5, Text: "žluť", Blob: []byte{0, 255},
		At: time.Date(1969, 7, 20, 20, 17, 40, 1000, time.UTC), Day: -2, Took: 90 * time.Second,
		Vector: []float64{1, 2, 3}, Words: []*string{new("a"), nil}, Grid: [][2]int16{{1, 2}, {3, 4}}, Weights: map[string]float64{"k": 1.5},
	}
	want.Inner.Z, want.Inner.Tags = 1-1i, []string{"", "longer than a slot"}
	shared(t).eachInput(everything, func(c client) {
		c.view("function 'echo'")
		c.same("SELECT * FROM v", everything)
		got, err := spark.One[testjobs.Everything](c.Context(), c.Session, "SELECT * FROM v")
		if err != nil || !reflect.DeepEqual(got, want) {
			c.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	})
}

func TestTasksKnowTheirPlaceAndResources(t *testing.T) {
	c := shared(t)
	c.input("SELECT * FROM range(0, 120000, 1, 3)")
	c.view("function 'place', device 'go'")
	// After a union, a partition's number is not its task's.
	c.same("SELECT DISTINCT Part * 40000 + Row = id AS numbered, Cores, GPUs, Visible, Device FROM (SELECT * FROM v UNION ALL SELECT * FROM v)",
		"SELECT true AS numbered, 1L AS Cores, '7' AS GPUs, '7' AS Visible, 'go' AS Device")
}

func TestWhatAWorkerPrintsIsNotData(t *testing.T) {
	c := shared(t)
	c.input("VALUES ('a'), ('print'), (null) AS t(word)")
	c.view("function 'shout'")
	c.same("SELECT * FROM v", "SELECT word, upper(word) AS shout FROM t")
}

func TestAFunctionsFailureReachesTheDriver(t *testing.T) {
	c := shared(t)
	for word, want := range map[string][]string{
		"error": {"function shout: partition 0, row 0: asked to fail"},
		"panic": {"panic: asked to panic", "testjobs/functions.go:"},
		"exit":  {"exited with status 3", "asked to exit"},
	} {
		c.input("SELECT '" + word + "' AS word")
		c.view("function 'shout'")
		c.fails(c.Exec(c.Context(), "SELECT * FROM v"), want...)
	}
}

func TestPairsAreCombinedInATree(t *testing.T) {
	c := shared(t)
	c.input("SELECT id % 2 AS odd, CAST(sequence(id, id + 49999) AS ARRAY<FLOAT>) AS v FROM range(0, 40, 1, 18)")
	c.view("function 'add'")
	c.same("SELECT size(v) AS size, v[0] AS first, v[49999] AS last FROM v", "SELECT 50000 AS size, 780F AS first, 2000740F AS last")
	c.view("function 'add', group_by 'odd'")
	c.same("SELECT odd, v[1] AS second FROM v ORDER BY odd", "VALUES (0L, 400F), (1L, 420F) AS t(odd, second)")
}

func TestNoWorkerOutlivesALimit(t *testing.T) {
	c := shared(t)
	c.input("SELECT id AS n FROM range(0, 1000000000000, 1, 2)")
	c.view("function 'repeat', copies '2'")
	c.same("SELECT n % 1000 AS n FROM v LIMIT 3", "VALUES (0L), (0L), (1L) AS t(n)") // of either partition
	c.eventually("the workers are gone", func() bool { return c.workers() == 0 })
}

func TestCancellingStopsAnEndlessKernel(t *testing.T) {
	c := shared(t)
	c.input("SELECT 0L AS n")
	c.view("kernel 'collatz'")
	c.eventually("the planning worker is gone", func() bool { return c.workers() == 0 })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- c.Exec(ctx, "SELECT * FROM v") }()
	c.eventually("the worker runs", func() bool { return c.workers() == 1 })
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	c.eventually("the worker is gone", func() bool { return c.workers() == 0 })
}

// killing returns options that kill a victim once, and a check that they did.
func (c client) killing(victim string, partition int) (options string, check func()) {
	marker := filepath.Join(c.TempDir(), "struck")
	return fmt.Sprintf("victim '%s', partition '%d', marker %s", victim, partition, spark.Quote(marker)), func() {
		_, err := os.Stat(marker)
		c.must(err)
		c.eventually("the workers are gone", func() bool { return c.workers() == 0 })
	}
}

func TestATeamSurvivesTheLossOfARank(t *testing.T) {
	c := shared(t)
	c.input("SELECT id AS n FROM range(0, 1000, 1, 5)")
	want := []testjobs.Member{{Rank: 0, Size: 2, Sum: 499500}, {Rank: 1, Size: 2, Sum: 499500}}
	for rank := range 2 {
		options, check := c.killing("worker", rank)
		c.view("function 'together', tasks '2', " + options)
		got, err := spark.Collect[testjobs.Member](c.Context(), c.Session, "SELECT * FROM v LIMIT 5")
		slices.SortFunc(got, func(a, b testjobs.Member) int { return a.Rank - b.Rank })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
		check()
	}
}

func TestATeamThatCannotFitFails(t *testing.T) {
	c := shared(t)
	c.input("SELECT id AS n FROM range(0, 1000, 1, 3)")
	c.view("function 'together'")
	c.fails(c.Exec(c.Context(), "SELECT * FROM v"), "a team of 3 tasks", "has 2 slots")
}

func TestKillingAWorkerOrAnExecutorLeavesTheAnswerRight(t *testing.T) {
	c := shared(t)
	c.input("SELECT id AS n FROM range(0, 400000, 1, 4)")
	for _, victim := range []string{"worker", "executor"} {
		options, check := c.killing(victim, 3)
		c.view("function 'harm', " + options)
		c.exec("CREATE OR REPLACE TEMP VIEW w USING volley OPTIONS (input 'v', kernel 'stats')")
		c.same("SELECT * FROM w", "SELECT count(n) AS count, sum(n) AS sum FROM t")
		check()
	}
}
