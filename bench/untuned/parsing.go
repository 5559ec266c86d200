package untuned

import (
	"time"

	"github.com/volley-hpc/volley"
)

// durations parses texts such as 1h30m and 250ms. One that is malformed gives -1.
//
//volley:kernel
func durations(it volley.Item, offsets []int32, text []byte, out []time.Duration) {
	out[it.X] = parseDuration(text[offsets[it.X]:offsets[it.X+1]])
}

func parseDuration(s []byte) time.Duration {
	if len(s) == 0 {
		return -1
	}
	var total time.Duration
	for i := 0; i < len(s); i++ {
		start := i
		var count int64
		for ; i < len(s) && '0' <= s[i] && s[i] <= '9'; i++ {
			count = count*10 + int64(s[i]-'0')
		}
		switch {
		case i == start || i == len(s):
			return -1
		case s[i] == 'h':
			total += time.Duration(count) * time.Hour
		case s[i] == 'm' && i+1 < len(s) && s[i+1] == 's':
			total += time.Duration(count) * time.Millisecond
			i++
		case s[i] == 'm':
			total += time.Duration(count) * time.Minute
		case s[i] == 's':
			total += time.Duration(count) * time.Second
		default:
			return -1
		}
	}
	return total
}
