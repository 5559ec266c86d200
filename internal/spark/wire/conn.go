package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/volley-hpc/volley/internal/spark/row"
)

// A Message is one turn in the conversation.
type Message struct {
	Kind       byte
	Rows, Size int
	Text       string
}

// Write sends the message in one write.
func (m Message) Write(w io.Writer) error {
	frame := []byte{m.Kind}
	for _, n := range []int{m.Rows, m.Size, len(m.Text)} {
		frame = binary.BigEndian.AppendUint32(frame, uint32(n))
	}
	_, err := w.Write(append(frame, m.Text...))
	return err
}

// Read receives a message.
func Read(r io.Reader) (Message, error) {
	var head [13]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return Message{}, err
	}
	number := func(at int) int { return int(binary.BigEndian.Uint32(head[at:])) }
	text := make([]byte, number(9))
	_, err := io.ReadFull(r, text)
	return Message{head[0], number(1), number(5), string(text)}, err
}

const (
	// SizeBytes is the length of the size that precedes a row.
	SizeBytes = 4
	// MaxRowBytes is the limit on one row of output.
	MaxRowBytes = 1 << 30
	flushBytes  = 1 << 20
)

// A Conn is a worker's connection to its task.
type Conn struct {
	Request
	// Writer holds the rows that have not been sent.
	Writer row.Writer

	from          io.Reader
	to            io.Writer
	input, output *Region
	rows          int  // in the Writer
	unread        bool // the source may not yet have taken what is in the output
	rowStart      int
}

// Accept reads the request and opens its files.
func (c *Conn) Accept() error {
	m, err := Read(c.from)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(m.Text), &c.Request); err != nil {
		return err
	}
	if c.input, err = Take(c.Input); err == nil {
		c.output, err = Take(c.Output)
	}
	return err
}

// NewConn returns a connection over two pipes.
func NewConn(from io.Reader, to io.Writer) *Conn { return &Conn{from: from, to: to} }

func (c *Conn) ask(kind byte, text string) (Message, error) {
	if err := (Message{Kind: kind, Text: text}).Write(c.to); err != nil {
		return Message{}, err
	}
	c.unread = false
	return Read(c.from)
}

// A Block is some rows of the input. It is valid until the next.
type Block struct {
	Rows int
	Data []byte
}

// Next sends the rows that were written, and waits for more input. At the end, the block has no rows.
func (c *Conn) Next() (Block, error) {
	if err := c.flush(); err != nil {
		return Block{}, err
	}
	m, err := c.ask('N', "")
	if err != nil || m.Rows == 0 {
		return Block{}, err
	}
	data, err := c.input.Bytes(m.Size)
	return Block{m.Rows, data}, err
}

// Cut splits the first row from some.
func Cut(rows []byte) (first, rest []byte) {
	end := SizeBytes + int(binary.NativeEndian.Uint32(rows))
	return rows[SizeBytes:end], rows[end:]
}

// Begin starts a row of output in the Writer.
func (c *Conn) Begin(fields int) row.Frame {
	c.Writer.Buffer = append(c.Writer.Buffer, make([]byte, SizeBytes)...)
	c.rowStart = len(c.Writer.Buffer)
	return c.Writer.BeginRow(fields)
}

// End completes the row.
func (c *Conn) End() error {
	size := len(c.Writer.Buffer) - c.rowStart
	if size > MaxRowBytes {
		return fmt.Errorf("a result row has %d bytes; the limit is %d", size, MaxRowBytes)
	}
	binary.NativeEndian.PutUint32(c.Writer.Buffer[c.rowStart-SizeBytes:], uint32(size))
	if c.rows++; len(c.Writer.Buffer) < flushBytes {
		return nil
	}
	return c.flush()
}

func (c *Conn) flush() error {
	if c.rows == 0 {
		return nil
	}
	rows, written := c.rows, c.Writer.Buffer
	c.rows, c.Writer.Buffer = 0, written[:0]
	return c.Send(rows, len(written), func(output []byte) { copy(output, written) })
}

// Send has fill write rows straight to the output. The Writer must be empty.
func (c *Conn) Send(rows, size int, fill func(output []byte)) error {
	if c.unread {
		if _, err := c.ask('S', ""); err != nil {
			return err
		}
	}
	output, err := c.output.Bytes(size)
	if err != nil {
		return err
	}
	fill(output)
	c.unread = true
	return Message{Kind: 'R', Rows: rows, Size: size}.Write(c.to)
}

// Gather returns the texts of all the tasks in a barrier stage, in order of partition.
func (c *Conn) Gather(text string) (all []string, err error) {
	m, err := c.ask('G', text)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte(m.Text), &all)
	return all, err
}

// Close ends the conversation with an answer, or with the failure if there is one.
func (c *Conn) Close(answer string, failure error) error {
	if failure == nil {
		failure = c.flush()
	}
	last := Message{Kind: 'D', Text: answer}
	if failure != nil {
		last = Message{Kind: 'F', Text: failure.Error()}
	}
	return errors.Join(last.Write(c.to), c.input.Close(), c.output.Close())
}
