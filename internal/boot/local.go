package boot

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/volley-hpc/volley/internal/fabric"
)

// watchLocalLauncher listens to volley run, which writes a line to each rank when the first
// of them exits. The context then ends, so that nobody waits for that rank to join. When volley
// run itself dies, so does this process, even if a wrapper stands between them.
func watchLocalLauncher(ctx context.Context) (context.Context, func()) {
	pipe, err := inherit("VOLLEY_LAUNCHER_FD", fs.ModeNamedPipe)
	if err != nil {
		return ctx, func() {}
	}
	_ = os.Unsetenv("VOLLEY_LAUNCHER_FD") // in a child, the number would mean another file
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for lines := bufio.NewScanner(pipe); lines.Scan(); {
			number, reason, _ := strings.Cut(lines.Text(), " ")
			if rank, err := strconv.Atoi(number); err == nil {
				cancel(&fabric.RankError{Rank: rank, Reason: reason + " before the job had started"})
			}
		}
		fmt.Fprintln(os.Stderr, "pgas: volley run has gone")
		os.Exit(1)
	}()
	return ctx, func() { cancel(nil) }
}
