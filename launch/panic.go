package launch

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/cpu"
)

// source is a kernel's package. Stack frames do not give the import path of a main package.
type source struct{ importPath, dir string }

// catch is deferred by an entry written in Go, to turn a panic into a fault.
func (s source) catch(task *Task, it *volley.Item, status *Status) {
	if value := recover(); value != nil {
		cpu.Fail(task, s.fault(value, *it))
		*status = abi.Stopped
	}
}

// fault describes a panic. It must be called while the panicking frames are on the stack.
func (s source) fault(value any, it volley.Item) error {
	if relayed, ok := value.(relayedError); ok {
		return relayed.err
	}
	frame := panickingFrame()
	return &driver.Fault{File: s.file(frame), Line: frame.Line, Item: [3]int{it.X, it.Y, it.Z}, Message: message(value)}
}

// panickingFrame returns the innermost frame of the panic that is outside the runtime.
func panickingFrame() runtime.Frame {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for panicking := false; ; {
		frame, more := frames.Next()
		inRuntime := strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/runtime/")
		if panicking && !inRuntime || !more {
			return frame
		}
		panicking = panicking || frame.Function == "runtime.gopanic"
	}
}

// file names a frame's file as the compiler does.
func (s source) file(frame runtime.Frame) string {
	if path.Dir(frame.File) == s.dir {
		return s.importPath + "/" + path.Base(frame.File)
	}
	// In a symbol, the dots of an import path's last element are escaped.
	parent, symbol := path.Split(frame.Function)
	name, _, _ := strings.Cut(symbol, ".")
	return parent + strings.ReplaceAll(name, "%2e", ".") + "/" + path.Base(frame.File)
}

func message(value any) string {
	err, ok := value.(runtime.Error)
	if !ok {
		return fmt.Sprint(value)
	}
	text := err.Error()
	// Go leaves the length out when the index is negative, but its error holds it.
	if strings.Contains(text, "index out of range [-") && strings.HasSuffix(text, "]") {
		if fields := reflect.ValueOf(err); fields.Kind() == reflect.Struct && fields.FieldByName("y").CanInt() {
			text += fmt.Sprint(" with length ", fields.FieldByName("y").Int())
		}
	}
	return text
}
