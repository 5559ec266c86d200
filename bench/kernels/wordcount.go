package kernels

import "github.com/volley-hpc/volley"

// WordCount counts the bytes that start a word.
//
//volley:kernel reduce=sum
func WordCount(it volley.Item, text []byte) int {
	if !isSpace(text[it.X]) && (it.X == 0 || isSpace(text[it.X-1])) {
		return 1
	}
	return 0
}

func isSpace(c byte) bool {
	return c <= ' '
}
