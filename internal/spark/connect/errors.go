package connect

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// An Error is a failure that the server reported, without its Java stack.
type Error struct {
	Class   string // such as "TABLE_OR_VIEW_NOT_FOUND"; may be empty
	Message string
}

func (e *Error) Error() string { return e.Message }

var (
	errorClass = regexp.MustCompile(`^\[([A-Z][A-Z0-9_.]*)\]`)
	javaStack  = regexp.MustCompile(`(?s)\n(\tat |\nDriver stacktrace:).*`)
	// What Spark says of a task's attempts comes before the data source's own words.
	taskFailure = regexp.MustCompile(`(?s)^.*?Exception: (volley: )`)
)

// explain turns an error of gRPC into one for the user.
func explain(ctx context.Context, err error) error {
	s, ok := status.FromError(err)
	switch {
	case err == nil || !ok:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case s.Code() == codes.DeadlineExceeded: // the server's clock got there first
		return context.DeadlineExceeded
	case s.Code() == codes.Unavailable:
		return fmt.Errorf("the server cannot be reached: %s", s.Message())
	case s.Code() == codes.Unauthenticated:
		return fmt.Errorf("the server did not accept the token: %s", s.Message())
	}
	e := &Error{Message: strings.TrimSpace(javaStack.ReplaceAllString(taskFailure.ReplaceAllString(s.Message(), "$1"), ""))}
	if class := errorClass.FindStringSubmatch(e.Message); class != nil {
		e.Class = class[1]
	}
	if e.Message == "" {
		e.Message = "the server failed with the status " + s.Code().String()
	}
	return e
}
