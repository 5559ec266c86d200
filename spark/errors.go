package spark

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/spark/connect"
)

// An Error is a failure that Spark reported. If a kernel faulted, it wraps a
// [*volley.Fault]; for a column kernel, Item.X is the row's number in its partition.
type Error struct {
	Class   string // Spark's name for the condition, such as "PARSE_SYNTAX_ERROR", if it has one
	Message string
}

func (e *Error) Error() string { return "spark: " + e.Message }

var faultText = regexp.MustCompile(`volley: kernel (\S+): (\S+):(\d+): item \((-?\d+), (-?\d+), (-?\d+)\): (.*?)(?: \(in partition \d+\))?(?:\n|$)`)

// Unwrap returns the fault, or nil. Only its text crosses the JVM.
func (e *Error) Unwrap() error {
	parts := faultText.FindStringSubmatch(e.Message)
	if parts == nil {
		return nil
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(parts[i]) // the pattern took only digits
		return n
	}
	item := volley.Index{X: number(4), Y: number(5), Z: number(6)}
	return &volley.Fault{Kernel: parts[1], File: parts[2], Line: number(3), Item: item, Message: parts[7]}
}

func explain(err error) error {
	if reported, ok := errors.AsType[*connect.Error](err); ok {
		return (*Error)(reported)
	}
	return fmt.Errorf("spark: %w", err)
}
