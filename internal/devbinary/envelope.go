package devbinary

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// An envelope is a file that holds a line of magic, a label as a line of JSON, a driver's
// binary, and the SHA-256 of all those. Drivers may crash on a damaged binary, so none gets one.
const magic = "volley device binary 1\n"

type label struct {
	Kernel  string `json:"kernel"`
	Version string `json:"version"`
	Device  string `json:"device"`
	Driver  string `json:"driver"`
}

var errDamaged = errors.New("it is damaged, or was not written by volley build")

func seal(l label, binary []byte) []byte {
	line, _ := json.Marshal(l) // strings always marshal
	data := bytes.Join([][]byte{[]byte(magic), line, {'\n'}, binary}, nil)
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

func unseal(data []byte) (l label, binary []byte, err error) {
	end := len(data) - sha256.Size
	if end < 0 || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return label{}, nil, errDamaged
	}
	rest, ours := bytes.CutPrefix(data[:end], []byte(magic))
	line, binary, _ := bytes.Cut(rest, []byte{'\n'})
	if !ours || json.Unmarshal(line, &l) != nil || len(binary) == 0 {
		return label{}, nil, errDamaged
	}
	return l, binary, nil
}

// replace writes a file such that readers see all of the old one or all of the new.
func replace(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close(), os.Chmod(file.Name(), 0o644)); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
