// Command go is the plain Go peer. It is a program of its own so that it can be
// built for the host's instruction set while Volley is built as users build it.
//
// Usage:
//
//	go small|large WORKLOAD
package main

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/volley-hpc/volley/bench/workload"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: go small|large WORKLOAD")
	}
	size, err := workload.ParseSize(args[0])
	if err != nil {
		return err
	}
	w, err := workload.Find(args[1])
	if err != nil {
		return err
	}
	result, err := w.Measure(goroutines{}, size)
	if err != nil {
		return err
	}
	_, err = fmt.Println(result.Line(w, size, "go"))
	return err
}
