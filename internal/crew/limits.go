package crew

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/volley-hpc/volley/internal/spread"
)

// limits are the bytes that a rank may give to arrays. Each is 0 if there is none.
type limits struct {
	process, container, host int64
	containerID              uint64 // not 0
}

func readLimits() (limits, error) {
	l := systemLimits()
	text := os.Getenv("VOLLEY_MEMORY")
	if text == "" {
		return l, nil
	}
	digits, shift := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I"), 0
	for i, unit := range []string{"K", "M", "G", "T"} {
		if rest, ok := strings.CutSuffix(digits, unit); ok {
			digits, shift = rest, 10*(i+1)
			break
		}
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < 1 || n > math.MaxInt64>>shift {
		return l, fmt.Errorf("VOLLEY_MEMORY is %q; it must be a size such as 512M or 16GiB, or unset", text)
	}
	if n <<= shift; l.process == 0 || n < l.process {
		l.process = n
	}
	return l, nil
}

// poolLimits returns the limits of single ranks, and those that the ranks of a host or a container share.
func poolLimits(l *link, all []greeting) (pools []spread.Limit) {
	type pool struct {
		host      int
		container uint64
	}
	found, places := map[pool]int{}, l.Places()
	for rank, member := range l.world {
		own, host := all[member].memory, places[member]
		if own.process > 0 {
			pools = append(pools, spread.Limit{Ranks: []int{rank}, Bytes: own.process, Name: l.name(rank)})
		}
		for _, shared := range []struct {
			pool
			spread.Limit
		}{
			{pool{host.Host, 0}, spread.Limit{Bytes: own.host, Name: "host " + host.HostName}},
			{pool{host.Host, own.containerID}, spread.Limit{Bytes: own.container, Name: "the container of " + l.name(rank)}},
		} {
			if shared.Bytes == 0 {
				continue
			}
			if _, known := found[shared.pool]; !known {
				found[shared.pool], pools = len(pools), append(pools, shared.Limit)
			}
			pools[found[shared.pool]].Ranks = append(pools[found[shared.pool]].Ranks, rank)
		}
	}
	return pools
}
