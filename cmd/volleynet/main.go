// Volleynet measures and simulates the network beneath package pgas.
//
// The exit status is 0 on success and 1 on failure.
package main

import (
	"os"

	"github.com/spf13/cobra"
)

func main() {
	if err := rootCommand().Execute(); err != nil {
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "volleynet",
		Short:             "Volleynet measures and simulates Volley's collectives.",
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetErrPrefix("volleynet:")
	root.AddCommand(benchCommand(), mapCommand(), simCommand())
	return root
}
