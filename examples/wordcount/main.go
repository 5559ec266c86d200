// Command wordcount prints the lines, words and bytes of files and file trees, as wc does.
//
// Usage:
//
//	go run ./examples/wordcount [PATH...]
//
// It prints one line for each path, and reads standard input if there is none.
// A folder stands for the regular files beneath it; links in it are not followed.
//
// Words are separated by ASCII white space. Other control characters neither
// start nor end a word, as in GNU wc 9.1; versions of wc differ on that.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("wordcount: ")
	flag.Usage = func() { log.Print("usage: wordcount [PATH...]") }
	flag.Parse()
	ctx, c := context.Background(), newCounter(4<<20)

	var total counts
	failed := false
	report := func(name string, n counts, err error) {
		if err != nil {
			log.Print(err)
			failed = true
		}
		fmt.Printf("%10d %10d %11d %s\n", n.lines, n.words, n.bytes, name)
		total.add(n)
	}
	for _, path := range flag.Args() {
		n, err := c.countPath(ctx, path)
		report(path, n, err)
	}
	if flag.NArg() == 0 {
		n, err := c.count(ctx, os.Stdin)
		report("-", n, err)
	} else if flag.NArg() > 1 {
		report("total", total, nil)
	}
	fmt.Fprintln(os.Stderr, c.times)
	if failed {
		os.Exit(1)
	}
}

// countPath counts a file, or a tree. It returns the sum over the files that it
// could read, and the errors of the others.
func (c *counter) countPath(ctx context.Context, root string) (counts, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return c.countFile(ctx, root)
	}
	var total counts
	var failures []error
	// The separator makes the walk enter a root that is a link to a folder.
	err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var n counts
			n, err = c.countFile(ctx, path)
			total.add(n)
		}
		if err != nil {
			failures = append(failures, err)
		}
		return nil
	})
	return total, errors.Join(append(failures, err)...)
}

func (c *counter) countFile(ctx context.Context, path string) (counts, error) {
	file, err := os.Open(path)
	if err != nil {
		return counts{}, err
	}
	n, err := c.count(ctx, file)
	return n, errors.Join(err, file.Close())
}
