package npy_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/npy"
)

func Example() {
	ctx, path := context.Background(), filepath.Join(os.TempDir(), fmt.Sprint("matrix", os.Getpid(), ".npy"))
	defer func() { _ = os.Remove(path) }()
	if err := npy.Save(ctx, path, volley.ArrayOf([]float32{1, 2, 3, 4, 5, 6}), 2, 3); err != nil {
		log.Fatal(err)
	}

	a, shape, err := npy.Open[float32](ctx, path)
	if err != nil {
		log.Fatal(err)
	}
	row := make([]float32, shape[1])
	err = a.Slice(shape[1], 2*shape[1]).Read(ctx, row)
	fmt.Println(shape, row, err)
	// Output: [2 3] [4 5 6] <nil>
}
