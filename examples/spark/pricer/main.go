// Command pricer prices the European calls in Parquet files, on Spark.
//
// Usage:
//
//	go run ./examples/spark/pricer [PATH]
//
// The files have the FLOAT columns spot, strike and years. With no path, it makes
// up some quotes. price.py does the same from PySpark, with this program as the worker.
package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/volley-hpc/volley/spark"
)

func main() {
	flag.Parse()
	spark.Main(run)
}

const madeUpQuotes = `CREATE TEMP VIEW quotes AS
	SELECT float(40 + id % 21) AS spot, float(50) AS strike, float((1 + id % 8) / 4) AS years FROM range(1000000)`

func run(ctx context.Context, s *spark.Session) error {
	quotes := madeUpQuotes
	if flag.NArg() > 0 {
		quotes = "CREATE TEMP VIEW quotes USING parquet OPTIONS (path " + spark.Quote(flag.Arg(0)) + ")"
	}
	for _, statement := range []string{
		quotes,
		"CREATE TEMP VIEW priced USING volley OPTIONS (input 'quotes', kernel 'price', rate '0.02', volatility '0.3')",
		"CREATE TEMP VIEW book USING volley OPTIONS (input 'quotes', kernel 'worth', rate '0.02', volatility '0.3')",
	} {
		if err := s.Exec(ctx, statement); err != nil {
			return err
		}
	}
	type quote struct{ spot, strike, years, call float32 }
	for q, err := range spark.Query[quote](ctx, s, "SELECT * FROM priced ORDER BY call DESC LIMIT 1") {
		if err != nil {
			return err
		}
		fmt.Printf("dearest: spot %.2f, strike %.2f, %.2f years: %.4f\n", q.spot, q.strike, q.years, q.call)
	}
	total, err := spark.One[float64](ctx, s, "SELECT worth FROM book")
	if err != nil {
		return err
	}
	fmt.Printf("total: %.0f\n", total)
	return nil
}
