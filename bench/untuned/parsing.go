package untuned

import "github.com/volley-hpc/volley"

// accessLog takes the status and the size from each line of a web server's Common Log Format, where they follow the quoted request.
// What is missing, or a dash, gives 0.
//
//volley:kernel
func accessLog(it volley.Item, offsets []int32, text []byte, statuses []int32, sizes []int64) {
	line := text[offsets[it.X]:offsets[it.X+1]]
	at := 0
	for quotes := 0; at < len(line) && quotes < 2; at++ {
		if line[at] == '"' {
			quotes++
		}
	}
	status, at := number(line, at+1)
	size, _ := number(line, at+1)
	statuses[it.X], sizes[it.X] = int32(status), int64(size)
}

func number(line []byte, at int) (value, end int) {
	for at < len(line) && '0' <= line[at] && line[at] <= '9' {
		value = 10*value + int(line[at]-'0')
		at++
	}
	return value, at
}
