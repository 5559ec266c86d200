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

// isConstant reports whether the front end knows n.
func isConstant(int) bool { return false }

func isShortWord(length int) bool {
	const longest = 16
	return isConstant(length) && length <= longest
}

func equal[T text](a, b T) bool {
	if isConstant(len(a)) {
		return len(a) == len(b) && starts(b, a)
	}
	return len(a) == len(b) && starts(a, b)
}

// starts reports whether s, which is long enough, starts with a part. A short word takes no branch.
func starts[T text](s, part T) bool {
	if isShortWord(len(part)) {
		var differences byte
		for i := range len(part) {
			differences |= s[i] ^ part[i]
		}
		return differences == 0
	}
	for i := range len(part) {
		if s[i] != part[i] {
			return false
		}
	}
	return true
}

func index[T text](s, part T) int {
	end := len(s) - len(part) + 1
	if isShortWord(len(part)) {
		for i := range end {
			if starts(s[i:], part) {
				return i
			}
		}
		return -1
	}
	if len(part) == 0 {
		return 0
	}
	for i := 0; i < end; i++ {
		if i = nextLike(s, part, i, end); i < end && starts(s[i:], part) {
			return i
		}
	}
	return -1
}

// nextLike returns the first place from one on where a part's first and last bytes match, or else end.
func nextLike[T text](s, part T, from, end int) int {
	first, last := part[0], part[len(part)-1]
	for i := from; i < end; i++ {
		if (s[i]^first)|(s[i+len(part)-1]^last) == 0 {
			return i
		}
	}
	return end
}

func indexRune[T text](s T, wanted rune) int {
	if uint32(wanted) < runeSelf {
		return indexByte(s, byte(wanted))
	}
	for i := 0; i < len(s); {
		r, next := decodeRune(s, i)
		if r == wanted {
			return i
		}
		i = next
	}
	return -1
}

func indexAny[T text](s T, letters string) int {
	if asciiPrefix(letters) == len(letters) {
		for i := range len(s) {
			if count(letters, s[i]) > 0 {
				return i
			}
		}
		return -1
	}
	for i := 0; i < len(s); {
		r, next := decodeRune(s, i)
		if indexRune(letters, r) >= 0 {
			return i
		}
		i = next
	}
	return -1
}

func asciiPrefix[T text](s T) int {
	for i := range len(s) {
		if s[i] >= runeSelf {
			return i
		}
	}
	return len(s)
}

func countRunes[T text](s T) int {
	n := asciiPrefix(s)
	for i := n; i < len(s); n++ {
		_, i = decodeRune(s, i)
	}
	return n
}

func cut[T text](s, separator T) (before, after T, found bool) {
	if i := index(s, separator); i >= 0 {
		return s[:i], s[i+len(separator):], true
	}
	return s, after, false
}

// CompareStrings is strings.Compare.
func CompareStrings(a, b string) int { return compare(a, b) }

// EqualStrings is a == b.
func EqualStrings(a, b string) bool { return equal(a, b) }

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

// BytesCut is bytes.Cut.
func BytesCut(s, separator []byte) (before, after []byte, found bool) { return cut(s, separator) }

// StringsCut is strings.Cut.
func StringsCut(s, separator string) (before, after string, found bool) { return cut(s, separator) }

// BytesIndexRune is bytes.IndexRune.
func BytesIndexRune(s []byte, r rune) int { return indexRune(s, r) }

// StringsIndexRune is strings.IndexRune.
func StringsIndexRune(s string, r rune) int { return indexRune(s, r) }

// BytesIndexAny is bytes.IndexAny.
func BytesIndexAny(s []byte, letters string) int { return indexAny(s, letters) }

// StringsIndexAny is strings.IndexAny.
func StringsIndexAny(s, letters string) int { return indexAny(s, letters) }

// UTF8RuneCount is utf8.RuneCount.
func UTF8RuneCount(s []byte) int { return countRunes(s) }

// UTF8RuneCountInString is utf8.RuneCountInString.
func UTF8RuneCountInString(s string) int { return countRunes(s) }
