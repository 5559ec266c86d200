package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/volley-hpc/volley/internal/boot/local"
)

const maxLocalRanks = 4096

func runCommand() *cobra.Command {
	var ranks int
	command := &cobra.Command{
		Use:   "run -n N program [args]",
		Short: "Run the ranks of a job on this host",
		Long: `Run starts N copies of a program as the ranks of one job, and waits for them.
They share this command's output, and rank 0 has its input.

If a rank fails, the rest are ended, and the exit status is that rank's.
Signals are passed on, and no rank outlives this command.`,
		Args:                  cobra.MinimumNArgs(1),
		DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, args []string) error {
			if ranks < 1 || ranks > maxLocalRanks {
				return fmt.Errorf("-n must give the number of ranks, from 1 to %d", maxLocalRanks)
			}
			if err := local.Run(ranks, args[0], args[1:]); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	command.Flags().IntVarP(&ranks, "ranks", "n", 0, "the number of ranks")
	command.Flags().SetInterspersed(false)
	return command
}
