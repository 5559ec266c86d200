package untuned

import "github.com/volley-hpc/volley"

const uuidLength = len("123e4567-e89b-12d3-a456-426614174000")

type uuid [16]byte

// uuids parses a column of UUIDs, in either case. A malformed one gives zeros.
//
//volley:kernel
func uuids(it volley.Item, text []byte, ids []uuid, valid []bool) {
	ids[it.X], valid[it.X] = parseUUID(text[it.X*uuidLength : (it.X+1)*uuidLength])
}

func parseUUID(s []byte) (uuid, bool) {
	if s[8] != '-' || s[13] != '-' || s[18] != '-' || s[23] != '-' {
		return uuid{}, false
	}
	var id uuid
	for i, at := range [16]int{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34} {
		high, highOK := fromHex(s[at])
		low, lowOK := fromHex(s[at+1])
		if !highOK || !lowOK {
			return uuid{}, false
		}
		id[i] = high<<4 | low
	}
	return id, true
}

func fromHex(c byte) (byte, bool) {
	switch {
	case '0' <= c && c <= '9':
		return c - '0', true
	case 'a' <= c && c <= 'f':
		return c - 'a' + 10, true
	case 'A' <= c && c <= 'F':
		return c - 'A' + 10, true
	}
	return 0, false
}
