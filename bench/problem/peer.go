package problem

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"
)

// A Peer runs peers/src/problem.c with the given arguments, and returns what that prints.
type Peer func(args ...string) (string, error)

// TimePeer checks a peer's results and returns its median seconds. The arguments travel in a temporary file.
func (t *Trial) TimePeer(peer Peer) (seconds float64, err error) {
	file, err := os.CreateTemp("", "volley-bench")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()
	t.reset()
	words := append([]string{string(t.size), t.name, file.Name()}, t.job.blocks()...)
	buffers := make([][]byte, len(t.job.args))
	for i, a := range t.job.args {
		var word string
		word, buffers[i] = a.forPeer()
		words = append(words, word)
		if _, err := file.Write(buffers[i]); err != nil {
			return 0, err
		}
	}
	printed, err := peer(words...)
	if err != nil {
		return 0, err
	}
	at := 0
	for i, a := range t.job.args {
		if err := a.fromPeer(io.NewSectionReader(file, int64(at), int64(len(buffers[i])))); err != nil {
			return 0, err
		}
		at += len(buffers[i])
	}
	if err := t.check(); err != nil {
		return 0, err
	}
	return strconv.ParseFloat(printed, 64)
}

// blocks says how a peer may cut the range: between rows, or between whole vectors of items.
func (j Job) blocks() []string {
	multiple := "1"
	if len(j.size) == 1 {
		multiple = "64"
	}
	return []string{strconv.Itoa(j.size[len(j.size)-1]), multiple}
}

// forPeer returns the argument's word on the command line, and its part of the file.
func (a Arg) forPeer() (string, []byte) {
	switch a.role {
	case scalar:
		return fmt.Sprint(a.value.Kind(), "=", a.value), nil
	case input:
		return fmt.Sprint("in=", len(a.memory)), a.memory
	case output:
		return fmt.Sprint("out=", len(a.memory)), a.memory
	}
	count := a.numbers(a.memory).Len()
	return fmt.Sprint("sums=", count), make([]byte, 8*count)
}

// fromPeer takes what a peer left in the argument's part of the file.
func (a Arg) fromPeer(part io.Reader) error {
	switch a.role {
	case scalar, input:
		return nil
	case output:
		_, err := io.ReadFull(part, a.memory)
		return err
	}
	numbers := a.numbers(a.memory)
	totals := make([]float64, numbers.Len())
	err := binary.Read(part, binary.NativeEndian, totals)
	for i, total := range totals {
		numbers.Index(i).Set(reflect.ValueOf(total).Convert(numbers.Type().Elem()))
	}
	return err
}
