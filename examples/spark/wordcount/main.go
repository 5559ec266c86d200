// Command wordcount prints the commonest words of text files, counted on Spark.
//
// Usage:
//
//	go run ./examples/spark/wordcount [-top N] PATH
//
// The path is a file or a folder, as Spark sees it. A word is a run of ASCII letters
// and digits and of characters beyond ASCII; ASCII capitals count as small letters.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"iter"
	"os"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/spark"
)

//go:generate go tool volley gen

// fold leaves only small letters, digits, other scripts and spaces.
//
//volley:kernel
func fold(it volley.Item, text []byte) {
	switch c := text[it.X]; {
	case 'A' <= c && c <= 'Z':
		text[it.X] = c - 'A' + 'a'
	case (c < 'a' || c > 'z') && (c < '0' || c > '9') && c < 0x80:
		text[it.X] = ' '
	}
}

//volley:kernel reduce=sum
func uses(it volley.Item, count []int) int {
	return count[it.X]
}

type occurrence struct {
	word  string
	count int
}

// split gathers lines into pieces that are worth a launch, and counts the words of each.
func split(ctx context.Context, _ *spark.Task, lines iter.Seq[[]byte], emit func(occurrence)) error {
	const pieceBytes = 1 << 20
	var piece []byte
	for line := range lines {
		if piece = append(append(piece, line...), ' '); len(piece) >= pieceBytes {
			if err := countPiece(ctx, piece, emit); err != nil {
				return err
			}
			piece = piece[:0]
		}
	}
	return countPiece(ctx, piece, emit)
}

func countPiece(ctx context.Context, text []byte, emit func(occurrence)) error {
	if err := foldKernel.Run(ctx, volley.Over(len(text)), text); err != nil {
		return err
	}
	counts := map[string]int{}
	for word := range bytes.FieldsSeq(text) {
		counts[string(word)]++
	}
	for word, count := range counts {
		emit(occurrence{word, count})
	}
	return nil
}

var top = flag.Int("top", 10, "the `number` of words to print")

func main() {
	spark.MapPartition("split", split)
	spark.Serve() // a worker has no arguments to check
	if flag.Parse(); flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: wordcount [-top N] PATH")
		os.Exit(2)
	}
	spark.Main(run)
}

func run(ctx context.Context, s *spark.Session) error {
	if err := s.CreateView(ctx, "lines", "text", spark.Options{"path": flag.Arg(0)}); err != nil {
		return err
	}
	if err := s.CreateView(ctx, "words", "volley", spark.Options{"input": "lines", "function": "split"}); err != nil {
		return err
	}
	if err := s.CreateView(ctx, "totals", "volley", spark.Options{"input": "words", "kernel": "uses", "group_by": "word"}); err != nil {
		return err
	}
	for o, err := range spark.Query[occurrence](ctx, s, "SELECT word, uses AS count FROM totals ORDER BY uses DESC, word LIMIT ?", *top) {
		if err != nil {
			return err
		}
		fmt.Printf("%7d %s\n", o.count, o.word)
	}
	return nil
}
