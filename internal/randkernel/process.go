package randkernel

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/volley-hpc/volley/internal/randkernel/runner"
)

// hangGuard is far longer than any launch of a random kernel takes, with a device's build.
const hangGuard = 2 * time.Minute

// A process is a batch's program. It starts on demand, and again after a crash.
type process struct {
	line      []string // the command and its arguments
	command   *exec.Cmd
	kill      context.CancelFunc
	requests  *gob.Encoder
	responses *gob.Decoder
	stderr    bytes.Buffer
}

func (p *process) start(ctx context.Context) error {
	ctx, p.kill = context.WithCancel(ctx)
	command := exec.CommandContext(ctx, p.line[0], p.line[1:]...)
	// A launcher must have the chance to end its ranks.
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, time.Second
	p.stderr.Reset()
	command.Stderr = &p.stderr
	in, err := command.StdinPipe()
	if err != nil {
		return err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	p.command, p.requests, p.responses = command, gob.NewEncoder(in), gob.NewDecoder(out)
	return nil
}

func (p *process) launch(ctx context.Context, request *runner.Request) (*runner.Response, error) {
	if p.command == nil {
		if err := p.start(ctx); err != nil {
			return nil, err
		}
	}
	guard := time.AfterFunc(hangGuard, p.kill)
	response := new(runner.Response)
	err := p.requests.Encode(request)
	if err == nil {
		err = p.responses.Decode(response)
	}
	if hung := !guard.Stop(); hung {
		err = fmt.Errorf("no answer in %v", hangGuard)
	}
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("the program died: %w\n%.1500s", err, &p.stderr)
	}
	return response, nil
}

func (p *process) stop() {
	if p.command != nil {
		p.kill()
		_ = p.command.Wait() // reports the kill, or a crash that launch has seen
		p.command = nil
	}
}
