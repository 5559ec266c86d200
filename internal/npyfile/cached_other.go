//go:build !linux

package npyfile

import "os"

func readCached(*os.File, []byte, int64) (done int) { return 0 }
