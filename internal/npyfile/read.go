package npyfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// chunk is the most bytes that one system call moves, so that cancellation is seen.
const chunk = 4 << 20

// InChunks passes so many bytes through a small buffer, in whole elements of any type.
func InChunks(size int64, pass func(offset int64, chunk []byte) error) error {
	buffer := make([]byte, min(size, chunk))
	for offset := int64(0); offset < size; offset += chunk {
		if err := pass(offset, buffer[:min(size-offset, chunk)]); err != nil {
			return err
		}
	}
	return nil
}

// A File is open for reading.
type File struct {
	*Header
	Identity Identity
	file     *os.File
}

// An Identity lets another process find a file, and tell it from another of that name.
type Identity struct {
	Path           string // absolute
	Size, Modified int64
}

// Open opens a file and checks its header.
func Open(path string) (_ *File, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe might block
		return nil, fmt.Errorf("%s: it is not a regular file", path)
	}
	f := &File{Identity: Identity{Size: info.Size(), Modified: info.ModTime().UnixNano()}}
	if f.Identity.Path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if f.file, err = os.Open(path); err != nil {
		return nil, err
	}
	if opened, err := f.file.Stat(); err == nil { // the name may have been given to a new file meanwhile
		f.Identity.Size, f.Identity.Modified = opened.Size(), opened.ModTime().UnixNano()
	}
	if f.Header, err = ReadHeader(f.file, f.Identity.Size); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Close closes the file.
func (f *File) Close() { _ = f.file.Close() } // it was only read

// Read fills dst with the array's bytes from an offset on. Both are whole elements.
func (f *File) Read(ctx context.Context, offset int64, dst []byte) error {
	read := f.readRun
	if axes := slices.DeleteFunc(slices.Clone(f.Shape), func(n int) bool { return n == 1 }); f.Fortran && len(axes) > 1 {
		read = (&transposer{file: f, axes: axes}).read
	}
	if len(dst) == 0 {
		return nil
	}
	if err := read(ctx, offset, dst); err != nil {
		return err
	}
	f.normalize(dst)
	return nil
}

// readRun reads bytes as the file has them.
func (f *File) readRun(ctx context.Context, offset int64, dst []byte) error {
	for piece := range slices.Chunk(dst, chunk) {
		if err := ctx.Err(); err != nil {
			return err
		}
		done := readCached(f.file, piece, f.Data+offset)
		if _, err := f.file.ReadAt(piece[done:], f.Data+offset+int64(done)); errors.Is(err, io.EOF) {
			return fmt.Errorf("%s: the file was truncated while it was read", f.file.Name())
		} else if err != nil {
			return err
		}
		offset += int64(len(piece))
	}
	return nil
}

// normalize turns the file's elements into Go's.
func (f *File) normalize(elements []byte) {
	unit := f.Type.Size
	if f.Type.Kind == 'c' {
		unit /= 2
	}
	switch {
	case f.Type.Kind == 'b':
		for i, b := range elements {
			elements[i] = min(b, 1)
		}
	case f.BigEndian != bigEndianHost && unit > 1:
		for number := range slices.Chunk(elements, unit) {
			slices.Reverse(number)
		}
	}
}

// A transposer reads a file in Fortran order. It sees the array as a matrix with a
// row for each place along the first axis. The file has that matrix column by column.
type transposer struct {
	file *File
	axes []int
}

func (t *transposer) read(ctx context.Context, offset int64, dst []byte) error {
	const tileColumns, worthSkipping = 64, 4096
	size, rows := t.file.Type.Size, t.axes[0]
	columns, _ := Count(t.axes[1:])
	start, end := int(offset)/size, (int(offset)+len(dst))/size
	firstRow, endRow := start/columns, (end-1)/columns+1

	// A tile is some rows of some columns. Where little lies between its columns, one call reads them all.
	height := min(endRow-firstRow, chunk/size/min(columns, tileColumns))
	stride := height
	if (rows-height)*size < worthSkipping {
		stride = rows
	}
	width := min(max(chunk/size/stride, 1), columns, 1<<14)
	tile, places := make([]byte, width*stride*size), make([]int, width)
	for column := 0; column < columns; column += width {
		places = places[:min(width, columns-column)]
		for i := range places {
			places[i] = t.place(column + i)
		}
		for row := firstRow; row < endRow; row += height {
			count := min(height, endRow-row)
			if err := t.readTile(ctx, tile, stride, row, count, column, len(places)); err != nil {
				return err
			}
			for r := range count {
				for c, place := range places {
					if at := (row+r)*columns + place; start <= at && at < end {
						copy(dst[(at-start)*size:][:size], tile[(c*stride+r)*size:])
					}
				}
			}
		}
	}
	return nil
}

func (t *transposer) readTile(ctx context.Context, tile []byte, stride, row, height, column, width int) error {
	size, rows := t.file.Type.Size, t.axes[0]
	if stride == rows {
		width, height = 1, (width-1)*rows+height
	}
	for c := range width {
		if err := t.file.readRun(ctx, int64(((column+c)*rows+row)*size), tile[c*stride*size:][:height*size]); err != nil {
			return err
		}
	}
	return nil
}

// place returns where in a row, in C order, a column of the file belongs.
func (t *transposer) place(column int) (place int) {
	for _, length := range t.axes[1:] {
		place, column = place*length+column%length, column/length
	}
	return place
}
