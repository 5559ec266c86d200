package prelude

// The standard library searches and compares text in assembly. These stand in for it.

type text interface{ ~string | ~[]byte }

func indexByte[T text](s T, c byte) int {
	for i := range len(s) {
		if s[i] == c {
			return i
		}
	}
	return -1
}

func count[T text](s T, c byte) (n int) {
	for i := range len(s) {
		if s[i] == c {
			n++
		}
	}
	return n
}

func compare[T text](a, b T) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return min(max(int(a[i])-int(b[i]), -1), 1)
		}
	}
	return min(max(len(a)-len(b), -1), 1)
}

func index[T text](s, part T) int {
	for i := range len(s) - len(part) + 1 {
		if compare(s[i:i+len(part)], part) == 0 {
			return i
		}
	}
	return -1
}

// CompareStrings is strings.Compare.
func CompareStrings(a, b string) int { return compare(a, b) }

// EqualStrings is a == b.
func EqualStrings(a, b string) bool { return len(a) == len(b) && compare(a, b) == 0 }

// BytealgCompareString is strings.Compare.
func BytealgCompareString(a, b string) int { return compare(a, b) }

// BytealgCompare is bytes.Compare.
func BytealgCompare(a, b []byte) int { return compare(a, b) }

// BytealgIndexByte is bytes.IndexByte.
func BytealgIndexByte(s []byte, c byte) int { return indexByte(s, c) }

// BytealgIndexByteString is strings.IndexByte.
func BytealgIndexByteString(s string, c byte) int { return indexByte(s, c) }

// BytealgCount counts a byte in a slice.
func BytealgCount(s []byte, c byte) int { return count(s, c) }

// BytealgCountString counts a byte in a string.
func BytealgCountString(s string, c byte) int { return count(s, c) }

// BytesIndex is bytes.Index.
func BytesIndex(s, part []byte) int { return index(s, part) }

// StringsIndex is strings.Index.
func StringsIndex(s, part string) int { return index(s, part) }

// UTF8RuneCount is utf8.RuneCount.
func UTF8RuneCount(s []byte) (n int) {
	for i := 0; i < len(s); n++ {
		_, i = decodeRune(s, i)
	}
	return n
}
