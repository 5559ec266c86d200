//go:build !(linux || darwin || freebsd || netbsd || openbsd)

package trace

import "os"

func taken(*os.File) bool { return false }
