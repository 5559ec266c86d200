//go:build !linux

package boot

func trustSiblings() {}
