package spark_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/volley-hpc/volley/spark"
)

// This needs a Spark, so the test command only compiles it.
func ExampleMain() {
	type line struct{ text string }
	type counted struct{ words int }
	spark.Map("countWords", func(_ context.Context, _ *spark.Task, in line) (counted, error) {
		return counted{len(strings.Fields(in.text))}, nil
	})

	spark.Main(func(ctx context.Context, s *spark.Session) error {
		if err := s.Exec(ctx, "CREATE TEMP VIEW lines AS VALUES ('to be'), ('or not to be') AS t(text)"); err != nil {
			return err
		}
		if err := s.CreateView(ctx, "counted", "volley", spark.Options{"input": "lines", "function": "countWords"}); err != nil {
			return err
		}
		for text, err := range spark.Query[string](ctx, s, "SELECT text FROM counted WHERE words > ?", 2) {
			if err != nil {
				return err
			}
			fmt.Println(text)
		}
		return nil
	})
}

func ExampleQuote() {
	fmt.Println("CREATE TEMP VIEW q USING parquet OPTIONS (path " + spark.Quote("O'Brien's") + ")")
	// Output: CREATE TEMP VIEW q USING parquet OPTIONS (path 'O\'Brien\'s')
}
