package connect

import (
	"context"
	"errors"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Progress counts the tasks of a query's stages so far.
type Progress struct{ Tasks, Done, Running int }

// How long and how often a broken connection is tried again.
const (
	patience   = 2 * time.Minute
	firstPause = 50 * time.Millisecond
	lastPause  = 5 * time.Second
)

// Execute runs a plan once and yields its result as Arrow streams. The query outlives
// a broken connection. It is stopped when the loop ends or the context does.
func (c *Client) Execute(ctx context.Context, plan Plan, progress func(Progress)) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		e := &execution{client: c, plan: plan, id: uuid.NewString()}
		streams, cancel := context.WithCancel(ctx)
		defer cancel()
		// A server that misses this drops the query by itself, later.
		defer c.farewell("ReleaseExecute", c.identity.text(3, e.id).bytes(5, nil)) //nolint:errcheck // see above
		for {
			response, err := e.next(streams)
			var batch fields
			if err == nil {
				batch, err = response.one(2).fields() // arrow_batch
			}
			switch {
			case err != nil:
				yield(nil, explain(ctx, err))
				return
			case len(batch) > 0 && !yield(batch.one(2).bytes, nil), response[14] != nil: // result_complete
				return
			case response[18] != nil && progress != nil:
				progress(readProgress(response.one(18)))
			}
		}
	}
}

func readProgress(v value) Progress {
	report, _ := v.fields() // one that is malformed counts nothing
	p := Progress{Running: int(report.one(2).number)}
	for _, s := range report[1] {
		stage, _ := s.fields()
		p.Tasks += int(stage.one(2).number)
		p.Done += int(stage.one(3).number)
	}
	return p
}

// An execution follows one operation across streams.
type execution struct {
	client *Client
	plan   Plan
	id     string
	sent   bool   // the server may have the plan
	last   string // the latest response
	stream grpc.ClientStream
}

// next returns the response after the last.
func (e *execution) next(ctx context.Context) (fields, error) {
	var waited time.Duration
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		response, err := e.receive(ctx)
		if err == nil {
			e.last = string(response.one(13).bytes) // response_id
			return response, nil
		}
		e.stream = nil
		s := status.Convert(err)
		switch {
		case errors.Is(err, io.EOF): // the server ends long streams, and expects another
			waited, pause = 0, firstPause/2
			continue
		case e.last == "" && strings.Contains(s.Message(), "INVALID_HANDLE.OPERATION_NOT_FOUND"):
			e.sent = false
		case s.Code() != codes.Unavailable && !strings.Contains(s.Message(), "INVALID_CURSOR.DISCONNECTED"):
			return nil, err
		}
		if waited += pause; waited > patience {
			return nil, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (e *execution) receive(ctx context.Context) (fields, error) {
	if e.stream == nil {
		if err := e.attach(ctx); err != nil {
			return nil, err
		}
	}
	var response message
	if err := e.stream.RecvMsg(&response); err != nil {
		return nil, err
	}
	return response.fields()
}

func (e *execution) attach(ctx context.Context) error {
	c := e.client
	method, request := "ReattachExecute", c.identity.text(3, e.id).text(6, c.server)
	if !e.sent {
		reattachable := nest(message{}.number(1, 1), 1)
		method, request = "ExecutePlan", c.identity.bytes(3, e.plan.encoded).bytes(5, reattachable).text(6, e.id).text(8, c.server)
	} else if e.last != "" {
		request = request.text(5, e.last)
	}
	stream, err := c.stream(ctx, method, grpc.StreamDesc{ServerStreams: true})
	if err != nil {
		return err
	}
	e.stream, e.sent = stream, true
	if err := stream.SendMsg(request); err != nil {
		return err
	}
	return stream.CloseSend()
}
