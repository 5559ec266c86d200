// Command program does, under cluster.Main, what the tests of package cluster ask of real processes.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/cluster"
	"github.com/volley-hpc/volley/internal/crew/kernels"
	"github.com/volley-hpc/volley/npy"
)

func main() {
	count, err := kernels.CountKernel.Run(context.Background(), volley.Over(7))
	fmt.Println("before", os.Getpid(), count, err)
	cluster.Main(func(ctx context.Context) error { return commands[os.Args[1]](ctx, os.Args[2:]) })
	fmt.Println("after")
	cluster.Exit(0) // the job is over, so this is os.Exit
}

var commands = map[string]func(ctx context.Context, args []string) error{
	"default": func(context.Context, []string) error { fmt.Println("default", volley.Default().Name()); return nil },
	"fail":    func(context.Context, []string) error { return errors.New("bad input") },
	"exit":    func(context.Context, []string) error { cluster.Exit(0); return nil },
	"ignore":  func(context.Context, []string) error { fmt.Println("started"); select {} },
	"spin": func(ctx context.Context, _ []string) error {
		fmt.Println("started")
		_, err := kernels.ChurnKernel.Run(ctx, volley.Over(1<<16), math.MaxInt)
		return err
	},
	"churn": func(ctx context.Context, _ []string) (err error) {
		for i := 0; i < 12 && err == nil; i++ {
			_, err = kernels.ChurnKernel.Run(ctx, volley.Over(1<<16), 2000)
		}
		return err
	},
	"save": func(ctx context.Context, args []string) (err error) {
		q, a := volley.NewQueue(volley.Default()), volley.NewArray[int32](1<<21)
		for seed := int32(0); err == nil; seed++ {
			kernels.NumberKernel.Enqueue(q, volley.Over(a.Len()), seed, a)
			if err = npy.Save(ctx, args[0], a); seed == 0 {
				fmt.Println("started")
			}
		}
		return err
	},
	"large": large,
}

// large makes an array of so many elements, saves it, opens it again, and prints its square and rank 0's status.
func large(ctx context.Context, args []string) error {
	n, err := strconv.Atoi(args[0])
	q, made := volley.NewQueue(volley.Default()), volley.NewArray[int32](n)
	kernels.NumberKernel.Enqueue(q, volley.Over(n), 0, made)
	if err := errors.Join(err, npy.Save(ctx, args[1], made), made.Close()); err != nil {
		return err
	}
	a, _, err := npy.Open[int32](ctx, args[1])
	if err != nil {
		return err
	}
	square, err := kernels.DotKernel.Enqueue(q, volley.Over(n), a, a).Wait(ctx)
	status, _ := os.ReadFile("/proc/self/status")
	fmt.Printf("square %v\n%s", square, status)
	return err
}
