package spark

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/volley-hpc/volley/internal/spark/worker"
)

// Main is a program's main function, on the driver and on the executors. It does not return.
//
// On the driver it connects as an empty [Config] says, calls run, and exits: with
// status 1, after printing the error, if there is one. An interrupt cancels the
// context. In a worker, run is never called. Code before Main runs in both.
func Main(run func(ctx context.Context, s *Session) error) {
	Serve()
	if err := drive(run); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", programName(), err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Serve returns at once unless Spark started this process as a worker. Then it does
// the worker's task and exits. A program that calls [Connect] itself calls Serve
// first, once its functions are registered; so does a test's TestMain.
func Serve() { worker.Main() }

func drive(run func(context.Context, *Session) error) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the program
	var config Config
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		config.Progress = showProgress
	}
	s, err := Connect(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	return run(ctx, s)
}

// showProgress keeps one line of a terminal up to date, and leaves the cursor at its start.
func showProgress(p Progress) {
	const eraseLine = "\x1b[K"
	if p.Done == p.Tasks {
		fmt.Fprint(os.Stderr, eraseLine)
		return
	}
	fmt.Fprintf(os.Stderr, "%s%d of %d tasks done, %d running\r", eraseLine, p.Done, p.Tasks, p.Running)
}
