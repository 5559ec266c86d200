//go:build !unix

package boot

import (
	"fmt"
	"io/fs"
	"os"
)

func inherit(variable string, _ fs.FileMode) (*os.File, error) {
	return nil, fmt.Errorf("%s is of no use on this system; use volley run, or set VOLLEY_ADDRESS", variable)
}

func openPrivate(string) (*os.File, error) {
	return nil, fmt.Errorf("ranks cannot meet through a file on this system; set VOLLEY_ADDRESS")
}
