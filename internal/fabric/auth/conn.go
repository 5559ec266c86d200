package auth

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
)

// A Conn is a TLS session with a member of the job. It ends with no alert, so what it carries must show its own end.
type Conn struct {
	net.Conn // the socket

	reading sync.Mutex
	opener  opener

	writing  sync.Mutex
	sealer   sealer
	out      []byte
	writeErr error // after which the records are out of step
}

// handshake has crypto/tls prove both ends and agree on keys. If that fails, it closes the socket.
func handshake(ctx context.Context, socket net.Conn, config *tls.Config, calls bool) (*Conn, error) {
	var secrets trafficSecrets
	config = config.Clone()
	config.KeyLogWriter = &secrets
	side, mine, theirs := tls.Server, &secrets.server, &secrets.client
	if calls {
		side, mine, theirs = tls.Client, theirs, mine
	}
	session := side(&byRecord{Conn: socket}, config)
	c := &Conn{Conn: socket, sealer: sealer{perKey: recordsPerKey}}
	err := session.HandshakeContext(ctx)
	if err == nil {
		var sealErr, openErr error
		suite := session.ConnectionState().CipherSuite
		c.sealer.keys, sealErr = newTrafficKeys(suite, *mine)
		c.opener.keys, openErr = newTrafficKeys(suite, *theirs)
		err = errors.Join(sealErr, openErr)
	}
	if err != nil {
		c.Drop()
		return nil, err
	}
	return c, nil
}

// byRecord ends each read with a record at the latest, so that the handshake takes nothing of what follows it.
type byRecord struct {
	net.Conn
	header []byte // as much as has come
	body   int    // still to come
}

func (r *byRecord) Read(p []byte) (int, error) {
	if r.body > 0 {
		n, err := r.Conn.Read(p[:min(len(p), r.body)])
		r.body -= n
		return n, err
	}
	n, err := r.Conn.Read(p[:min(len(p), recordHeader-len(r.header))])
	if r.header = append(r.header, p[:n]...); len(r.header) == recordHeader {
		r.header, r.body = r.header[:0], recordSize(r.header)-recordHeader
	}
	return n, err
}

func (c *Conn) Read(p []byte) (int, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	return c.opener.read(c.Conn, p)
}

func (c *Conn) Write(p []byte) (total int, err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	for total < len(p) && c.writeErr == nil {
		piece := p[total:min(total+Batch, len(p))]
		if c.out, c.writeErr = c.sealer.seal(c.out[:0], piece, nil); c.writeErr == nil {
			_, c.writeErr = c.Conn.Write(c.out)
		}
		if c.writeErr == nil {
			total += len(piece)
		}
	}
	return total, c.writeErr
}

// Seal takes the place of Write where the session goes on over another stream. It appends records that hold first and then second.
func (c *Conn) Seal(out, first, second []byte) ([]byte, error) {
	return c.sealer.seal(out, first, second)
}

// Open takes the place of Read likewise. It returns 0 only when the stream has, which need not be an error.
func (c *Conn) Open(stream io.Reader, p []byte) (int, error) { return c.opener.read(stream, p) }

// CanOpen reports whether Open has something to return without its stream.
func (c *Conn) CanOpen() bool {
	return len(c.opener.content) > 0 || c.opener.hasRecord() || c.opener.err != nil
}

// NetConn returns the socket, as that of a tls.Conn does.
func (c *Conn) NetConn() net.Conn { return c.Conn }

// Drop is Close for a caller with no use for its error.
func (c *Conn) Drop() { _ = c.Close() }
