// Volley compiles the kernels of Go packages to vector code.
//
// Usage:
//
//	volley gen [-check] [packages]
//	volley explain [-stage name] [kernel] [packages]
//	volley expand [-diff] [packages]
//	volley run -n N program [args]
//	volley spark jar [-o file]
//	volley devices [-json]
//	volley build [-device selector] [-from file] [-source] [-o dir] [packages]
//
// The exit status is 0 on success, 1 on failure and 2 for a wrong command line.
package main

import (
	"errors"
	"go/scanner"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/volley-hpc/volley/internal/boot/local"
	// With this, "go get -tool" and "go mod vendor" also fetch all that generated code imports.
	_ "github.com/volley-hpc/volley/launch"
)

// The exit statuses.
const (
	exitSuccess = iota
	exitFailure
	exitUsage
)

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300) // a run is short, and most of what it allocates lives to the end
	}
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

// A failure is an error of a command whose command line was right.
type failure struct{ error }

func run(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:               "volley",
		Short:             "Volley compiles Go functions to vector code that runs on every core.",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(genCommand(), explainCommand(), expandCommand(), runCommand(), sparkCommand(), devicesCommand(), buildCommand())
	root.SetArgs(withLongFlags(args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	if len(args) == 0 {
		root.SetOut(stderr)
	}

	command, err := root.ExecuteC()
	failed, ran := errors.AsType[failure](err)
	switch {
	case len(args) == 0:
		return exitUsage
	case err == nil:
		return exitSuccess
	case !ran:
		root.PrintErrf("volley: %s\nRun '%s --help' for usage.\n", strings.TrimSpace(err.Error()), command.CommandPath())
		return exitUsage
	}
	if list, ok := errors.AsType[scanner.ErrorList](failed.error); ok {
		scanner.PrintError(stderr, list)
	} else {
		root.PrintErrf("%s: %v\n", command.CommandPath(), failed)
	}
	if job, ok := errors.AsType[*local.Failure](failed.error); ok {
		return job.Status
	}
	return exitFailure
}

// withLongFlags lets a long flag have one dash, as the go command's do.
func withLongFlags(args []string) []string {
	args = append([]string{}, args...) // cobra reads os.Args in place of nil
	for i, arg := range args {
		if arg == "--" || args[0] == "run" { // the rest are another program's
			break
		}
		if name, _, _ := strings.Cut(arg, "="); len(name) > 2 && name[0] == '-' && name[1] != '-' {
			args[i] = "-" + arg
		}
	}
	return args
}
