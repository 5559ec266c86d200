package main

import (
	"errors"
	"fmt"
	"go/token"
	"strings"

	"github.com/spf13/cobra"

	"github.com/volley-hpc/volley/internal/compile/explain"
)

func explainCommand() *cobra.Command {
	request := explain.Request{Dir: ".", Patterns: []string{"."}}
	command := &cobra.Command{
		Use:   "explain [-stage name] [kernel] [packages]",
		Short: "Show what the compiler makes of kernels",
		Long: `Explain says, for each kernel or for the one named, what it reads and writes and in
what pattern, which checks remain, and how many items each instruction set runs at once.

Packages are named as for the go command; the default is the one in this folder.
Explain reads the source, not the generated files, and writes nothing.`,
		Example: `  go tool volley explain                    every kernel in this folder
  go tool volley explain blur ./filters     one kernel of another package
  go tool volley explain -stage avx2 blur   its assembly`,
		DisableFlagsInUseLine: true,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && token.IsIdentifier(args[0]) {
				request.Kernel, args = args[0], args[1:]
			}
			if len(args) > 0 {
				request.Patterns = args
			}
			text, err := explain.Text(command.Context(), request)
			if err == nil {
				_, err = fmt.Fprint(command.OutOrStdout(), text)
			}
			if err != nil && !errors.Is(err, explain.ErrStage) {
				return failure{err}
			}
			return err
		},
	}
	command.Flags().StringVar(&request.Stage, "stage", "", "print the compiler's stage of this `name` instead: "+strings.Join(explain.Stages(), ", "))
	return command
}
