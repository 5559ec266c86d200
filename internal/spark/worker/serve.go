// Package worker is what a program does when the Spark data source starts it: it
// plans a job, or runs one step of a job on one partition.
package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/volley-hpc/volley/internal/spark/wire"
)

// The connection is claimed before the program's own code can start a child.
var inherited, sourceVersion = claim()

func claim() (conn *wire.Conn, version string) {
	version = os.Getenv(wire.Variable)
	if version == "" || os.Unsetenv(wire.Variable) != nil {
		return nil, ""
	}
	go exitWith(os.Getppid())
	return wire.Inherited(), version
}

// exitWith ends this process when its parent is gone, whatever it is doing then.
func exitWith(parent int) {
	for os.Getppid() == parent {
		time.Sleep(200 * time.Millisecond)
	}
	os.Exit(1)
}

// Main returns at once unless this process is a worker. Then it does its task and exits.
func Main() {
	if inherited == nil {
		return
	}
	if err := Serve(context.Background(), inherited, sourceVersion); err != nil {
		fmt.Fprintln(os.Stderr, "volley: the worker lost its task:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Serve does one task. It fails only if the source cannot be told how that went.
func Serve(ctx context.Context, conn *wire.Conn, version string) error {
	answer, err := attempt(ctx, conn, version)
	if err != nil && !strings.HasPrefix(err.Error(), "volley: ") {
		err = fmt.Errorf("volley: %w", err)
	}
	return conn.Close(answer, err)
}

func attempt(ctx context.Context, conn *wire.Conn, version string) (answer string, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("partition %d: panic: %v\n%s", conn.Partition, value, panicStack())
		}
	}()
	if version != wire.Version {
		return "", fmt.Errorf(`the jar speaks protocol %s and the binary %s; write the jar with the binary's version of "volley spark jar"`, version, wire.Version)
	}
	if err := conn.Accept(); err != nil {
		return "", err
	}
	j, err := newJob(conn.Job)
	if err != nil {
		return "", err
	}
	switch conn.Step {
	case wire.StepPlan:
		text, err := json.Marshal(j.plan)
		return string(text), err
	case wire.StepRun:
		return "", j.run(ctx, conn)
	}
	return "", j.reduction.merge(ctx, conn)
}

// panicStack returns the calls that led to the panic that is being recovered.
func panicStack() string {
	stack := string(debug.Stack())
	if at := strings.LastIndex(stack, "\npanic("); at >= 0 {
		lines := strings.SplitN(stack[at+1:], "\n", 3)
		return lines[len(lines)-1]
	}
	return stack
}
