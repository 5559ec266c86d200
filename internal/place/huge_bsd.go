//go:build darwin || freebsd

package place

func preferHugePages([]byte) {}
