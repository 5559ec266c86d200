// Command blur softens a PNG or JPEG picture.
//
// Usage:
//
//	go run ./examples/blur [-passes 2] INPUT OUTPUT
//
// OUTPUT's extension chooses its format. A PNG keeps the input's transparency
// and 16-bit depth. Metadata, such as a photograph's orientation, is not kept.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/volley-hpc/volley/examples/internal/picture"
	"github.com/volley-hpc/volley/examples/internal/speed"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("blur: ")
	passes := flag.Int("passes", 2, "how many `times` to apply the 5 by 5 filter")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: blur [-passes N] INPUT OUTPUT")
	}
	var times speed.Times
	if err := blurFile(context.Background(), flag.Arg(0), flag.Arg(1), *passes, &times); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Wrote %s.\n%v\n", flag.Arg(1), times)
}

func blurFile(ctx context.Context, input, output string, passes int, times *speed.Times) error {
	if passes < 1 {
		return errors.New("-passes must be at least 1")
	}
	if sameFile(input, output) {
		return fmt.Errorf("%s is the input: choose another output", output)
	}
	img, err := picture.Load(input)
	if err != nil {
		return err
	}
	if img, err = blur(ctx, img, passes, times); err != nil {
		return err
	}
	return picture.Save(output, img)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
