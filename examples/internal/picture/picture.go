// Package picture reads and writes the examples' PNG and JPEG files.
package picture

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// maxPixels is above what any camera takes, and bounds what a damaged header can allocate.
const maxPixels = 1 << 29

// CheckSize refuses a picture that is empty or absurdly large.
func CheckSize(width, height int) error {
	if width < 1 || height < 1 || width > maxPixels/height {
		return fmt.Errorf("a picture of %d by %d pixels is outside the limits of 1 to %d pixels", width, height, maxPixels)
	}
	return nil
}

// Load reads a PNG or JPEG file.
func Load(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	img, err := decode(file)
	if err != nil {
		err = fmt.Errorf("reading %s as PNG or JPEG: %w", path, err)
	}
	return img, errors.Join(err, file.Close())
}

func decode(r io.Reader) (image.Image, error) {
	var header bytes.Buffer
	config, _, err := image.DecodeConfig(io.TeeReader(r, &header))
	if err != nil {
		return nil, err
	}
	if err := CheckSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	img, _, err := image.Decode(io.MultiReader(&header, r))
	return img, err
}

// Save writes a PNG or JPEG file, as the path's extension says. A file that is
// there already is replaced only by a complete one.
func Save(path string, img image.Image) error {
	var encoded bytes.Buffer
	var err error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		err = png.Encode(&encoded, img)
	case ".jpg", ".jpeg":
		err = jpeg.Encode(&encoded, img, &jpeg.Options{Quality: 92})
	default:
		err = errors.New("the name must end in .png, .jpg or .jpeg")
	}
	if err == nil {
		err = replace(path, encoded.Bytes())
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func replace(path string, data []byte) error {
	mode := os.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), "."+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
