package fabric

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func duplicateFD(c syscall.Conn) (copied int, err error) {
	raw, err := c.SyscallConn()
	if err != nil {
		return -1, err
	}
	if cause := raw.Control(func(fd uintptr) { copied, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }); cause != nil {
		return -1, cause
	}
	return copied, os.NewSyscallError("dup", err)
}

func duplicate(f *os.File) (*os.File, error) {
	fd, err := duplicateFD(f)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), f.Name()), nil
}

// writeWithFiles sends each file with one of the first bytes. Only a Unix socket can carry any.
func writeWithFiles(conn net.Conn, b []byte, files []*os.File) error {
	for _, f := range files {
		raw, err := f.SyscallConn()
		if err != nil {
			return err
		}
		cause := raw.Control(func(fd uintptr) { _, _, err = conn.(*net.UnixConn).WriteMsgUnix(b[:1], unix.UnixRights(int(fd)), nil) })
		if err := errors.Join(cause, err); err != nil {
			return err
		}
		b = b[1:]
	}
	if len(b) == 0 {
		return nil
	}
	_, err := conn.Write(b)
	return err
}

// A fileReader keeps the files that come with a connection's bytes, in order.
type fileReader struct {
	conn    net.Conn
	control []byte
	files   []*os.File
}

func newFileReader(conn net.Conn) *fileReader {
	return &fileReader{conn: conn, control: make([]byte, unix.CmsgSpace(4))}
}

func (r *fileReader) Read(p []byte) (int, error) {
	local, ok := r.conn.(*net.UnixConn)
	if !ok {
		return r.conn.Read(p)
	}
	n, controlSize, flags, _, err := local.ReadMsgUnix(p, r.control)
	if err != nil {
		return 0, err
	}
	if flags&unix.MSG_CTRUNC != 0 {
		r.files = append(r.files, nil) // there was no descriptor left for it
	}
	if controlSize > 0 {
		messages, _ := unix.ParseSocketControlMessage(r.control[:controlSize]) // the kernel wrote them
		for i := range messages {
			fds, _ := unix.ParseUnixRights(&messages[i])
			for _, fd := range fds {
				r.files = append(r.files, os.NewFile(uintptr(fd), "a peer's file"))
			}
		}
	}
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

// take returns the oldest file, or nil if it was lost.
func (r *fileReader) take() (f *os.File) {
	if len(r.files) > 0 {
		f, r.files = r.files[0], r.files[1:]
	}
	return f
}

func (r *fileReader) discard() { closeFiles(r.files...) }
