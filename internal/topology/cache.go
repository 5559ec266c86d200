package topology

import (
	"fmt"
	"io/fs"
	"math/bits"
	"strings"
)

// CachePerCore returns the bytes of the last level of cache that fall to each CPU that shares it, or 0 if that is unknown.
func CachePerCore() int64 { return cachePerCore(root) }

func cachePerCore(system fs.FS) (most int64) {
	caches, _ := fs.Glob(system, "sys/devices/system/cpu/cpu0/cache/index*") // the pattern is sound
	for _, cache := range caches {
		sharers := 0
		for word := range strings.SplitSeq(readText(system, cache+"/shared_cpu_map"), ",") {
			var mask uint32
			_, _ = fmt.Sscanf(word, "%x", &mask) // nonsense leaves it empty
			sharers += bits.OnesCount32(mask)
		}
		if sharers > 0 {
			most = max(most, int64(number(strings.TrimSuffix(readText(system, cache+"/size"), "K")))<<10/int64(sharers))
		}
	}
	return most
}
