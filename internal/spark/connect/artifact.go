package connect

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"google.golang.org/grpc"
)

const chunkBytes = 1 << 20

// AddArtifact ships size bytes under a name such as "jars/x.jar" or "files/x".
func (c *Client) AddArtifact(ctx context.Context, name string, contents io.Reader, size int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.stream(ctx, "AddArtifacts", grpc.StreamDesc{ClientStreams: true})
	if err == nil {
		err = c.sendChunks(stream, name, contents, size)
	}
	var answer message
	if err == nil {
		err = stream.RecvMsg(&answer)
	}
	if err != nil {
		return explain(ctx, err)
	}
	response, err := answer.fields()
	if err != nil {
		return err
	}
	if summary, err := response.one(1).fields(); err != nil || summary.one(2).number == 0 { // artifacts.is_crc_successful
		return fmt.Errorf("%s was damaged on its way to the server", name)
	}
	return nil
}

func (c *Client) sendChunks(stream grpc.ClientStream, name string, contents io.Reader, size int64) error {
	count := max(1, (size+chunkBytes-1)/chunkBytes)
	buffer := make([]byte, min(size, chunkBytes))
	for i := range count {
		data := buffer[:min(chunkBytes, size-i*chunkBytes)]
		if _, err := io.ReadFull(contents, data); err != nil {
			return err
		}
		chunk := message{}.bytes(1, data).number(2, int64(crc32.ChecksumIEEE(data)))
		var request message
		switch {
		case count == 1: // the server refuses this as a begin_chunk
			request = c.identity.bytes(3, nest(message{}.text(1, name).bytes(2, chunk), 1)) // batch.artifacts
		case i == 0:
			request = c.identity.bytes(4, message{}.text(1, name).number(2, size).number(3, count).bytes(4, chunk)) // begin_chunk
		default:
			request = c.identity.bytes(5, chunk)
		}
		if err := stream.SendMsg(request); errors.Is(err, io.EOF) {
			return nil // the answer says why the server stopped listening
		} else if err != nil {
			return err
		}
	}
	return stream.CloseSend()
}
