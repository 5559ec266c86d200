package devapi

import (
	"bytes"
	"fmt"
	"time"

	"github.com/volley-hpc/volley/driver"
)

// Spin is how long a wait may watch a GPU before it sleeps. Most launches are over by then,
// and waking up would cost more than they do.
const Spin = 200 * time.Microsecond

// Within reports an error unless the memory has size bytes at the offset.
func Within(m driver.Memory, offset, size int) error {
	if offset < 0 || size < 0 || offset > m.Size()-size {
		return fmt.Errorf("%d bytes at offset %d do not lie within a buffer of %d", size, offset, m.Size())
	}
	return nil
}

// CheckLaunch reports an error unless the device can run groups of that number and shape.
func CheckLaunch(info *driver.AcceleratorInfo, maxGroup int, groups, shape [3]int) error {
	for axis := range 3 {
		if groups[axis] < 1 || groups[axis] > info.MaxGroups[axis] {
			return fmt.Errorf("%s cannot launch %v groups; its limits are %v", info.Selector, groups, info.MaxGroups)
		}
		if shape[axis] < 1 || shape[axis] > info.MaxGroupShape[axis] {
			return fmt.Errorf("%s cannot run groups of shape %v; its limits are %v", info.Selector, shape, info.MaxGroupShape)
		}
	}
	if shape[0] > maxGroup/shape[1]/shape[2] {
		return fmt.Errorf("%s runs this kernel in groups of at most %d items, not %v", info.Selector, maxGroup, shape)
	}
	return nil
}

// Fill is Stream.Fill for an API whose own command, native, takes an aligned pattern
// of a power of two bytes, at most widest. Other patterns are doubled by copies.
func Fill(s driver.Stream, dst driver.Memory, offset, size int, pattern []byte, widest int, native func(pattern []byte) error) error {
	if err := Within(dst, offset, size); err != nil || size == 0 {
		return err
	}
	if len(pattern) == 0 || size%len(pattern) != 0 {
		return fmt.Errorf("a pattern of %d bytes cannot fill %d", len(pattern), size)
	}
	for n := 1; n <= min(widest, len(pattern)); n *= 2 {
		if len(pattern)%n == 0 && offset%n == 0 && bytes.Equal(pattern[n:], pattern[:len(pattern)-n]) {
			return native(pattern[:n])
		}
	}
	const seedSize = 64 << 10
	seed := bytes.Repeat(pattern, min(size/len(pattern), seedSize/len(pattern)+1))
	err := s.Upload(dst, offset, seed)
	for done := len(seed); err == nil && done < size; done *= 2 {
		err = s.Copy(dst, offset+done, dst, offset, min(done, size-done))
	}
	return err
}
