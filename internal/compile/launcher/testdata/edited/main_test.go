package main

import (
	"context"
	"testing"

	"github.com/volley-hpc/volley"
)

// This runs before package testing has started.
var _, early = countKernel.Run(context.Background(), volley.Over(1))

func TestCount(t *testing.T) {
	if early != nil {
		t.Fatal(early)
	}
}
