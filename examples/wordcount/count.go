package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/examples/internal/speed"
)

//go:generate go tool volley gen

// A tally counts the line ends and word starts in one piece of text.
type tally struct {
	lines, words int32
}

// scan looks at one byte. The range leaves out text[0], which stands for all
// that came before and is not a control character.
//
//volley:kernel reduce=sum
func scan(it volley.Item, text []byte) tally {
	var t tally
	c := text[it.X]
	if c == '\n' {
		t.lines = 1
	}
	if isLetter(c) && isSpace(previous(text, it.X)) {
		t.words = 1
	}
	return t
}

// previous returns the last byte before text[i] that is a letter or a space.
func previous(text []byte, i int) byte {
	c := text[i-1]
	for j := i - 2; !isLetter(c) && !isSpace(c); j-- {
		c = text[j]
	}
	return c
}

func isSpace(c byte) bool {
	return c == ' ' || '\t' <= c && c <= '\r'
}

// isLetter is true of visible ASCII, and of every byte of other UTF-8 characters.
func isLetter(c byte) bool {
	return c > ' ' && c != 0x7F
}

// scanPlain is the usual loop that scan replaces.
func scanPlain(text []byte) (t tally) {
	inWord := isLetter(text[0])
	for _, c := range text[1:] {
		switch {
		case isLetter(c):
			if !inWord {
				t.words++
			}
			inWord = true
		case isSpace(c):
			if c == '\n' {
				t.lines++
			}
			inWord = false
		}
	}
	return t
}

type counts struct {
	lines, words, bytes int64
}

func (c *counts) add(more counts) {
	c.lines += more.lines
	c.words += more.words
	c.bytes += more.bytes
}

// A counter reads text a piece at a time, so a file may be larger than memory.
type counter struct {
	buffer []byte // what came before, then the piece
	times  speed.Times
}

func newCounter(pieceSize int) *counter {
	return &counter{buffer: make([]byte, 1+pieceSize)}
}

func (c *counter) count(ctx context.Context, r io.Reader) (counts, error) {
	var total counts
	c.buffer[0] = ' '
	for {
		n, readErr := r.Read(c.buffer[1:])
		text := c.buffer[:1+n]
		var got, want tally
		err := c.times.Compare(func() (err error) {
			got, err = scanKernel.Run(ctx, volley.Over(n).From(1), text)
			return err
		}, func() {
			want = scanPlain(text)
		})
		if err != nil {
			return counts{}, err
		}
		if got != want {
			return counts{}, fmt.Errorf("the kernel counts %+v, but plain Go counts %+v", got, want)
		}
		total.add(counts{int64(got.lines), int64(got.words), int64(n)})
		if errors.Is(readErr, io.EOF) {
			return total, nil
		} else if readErr != nil {
			return counts{}, readErr
		}
		c.buffer[0] = previous(text, len(text))
	}
}
