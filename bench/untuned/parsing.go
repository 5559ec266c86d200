package untuned

import "github.com/volley-hpc/volley"

// iban checks bank account numbers. With its first four characters moved to the end, and A to Z read as 10 to 35,
// a right one leaves 1 when divided by 97.
//
//volley:kernel
func iban(it volley.Item, offsets []int32, text []byte, valid []bool) {
	valid[it.X] = validIBAN(text[offsets[it.X]:offsets[it.X+1]])
}

func validIBAN(account []byte) bool {
	if len(account) < 15 || len(account) > 34 {
		return false
	}
	remainder := 0
	for i := range account {
		switch c := account[(i+4)%len(account)]; {
		case '0' <= c && c <= '9':
			remainder = (remainder*10 + int(c-'0')) % 97
		case 'A' <= c && c <= 'Z':
			remainder = (remainder*100 + int(c-'A') + 10) % 97
		default:
			return false
		}
	}
	return remainder == 1
}
