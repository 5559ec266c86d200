package fields

import (
	"bytes"
	"encoding/binary"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/volley-hpc/volley"
)

// digits parses fields of eight decimal digits. A field that holds anything else gives -1.
//
//volley:kernel
func digits(it volley.Item, text []byte, values []int32) {
	const width = 8
	var value int32
	for _, c := range text[it.X*width : (it.X+1)*width] {
		if c < '0' || c > '9' {
			value = -1
			break
		}
		value = value*10 + int32(c-'0')
	}
	values[it.X] = value
}

// base64 encodes each three bytes as four letters.
//
//volley:kernel
func base64(it volley.Item, src, dst []byte) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	i, o := 3*it.X, 4*it.X
	v := uint32(src[i])<<16 | uint32(src[i+1])<<8 | uint32(src[i+2])
	dst[o] = alphabet[v>>18&63]
	dst[o+1] = alphabet[v>>12&63]
	dst[o+2] = alphabet[v>>6&63]
	dst[o+3] = alphabet[v&63]
}

// unhex decodes pairs of hexadecimal digits. What is no digit counts as 0.
//
//volley:kernel
func unhex(it volley.Item, text, out []byte) {
	out[it.X] = nibble(text[2*it.X])<<4 | nibble(text[2*it.X+1])
}

func nibble(c byte) byte {
	switch {
	case '0' <= c && c <= '9':
		return c - '0'
	case 'a' <= c && c <= 'f':
		return c - 'a' + 10
	case 'A' <= c && c <= 'F':
		return c - 'A' + 10
	}
	return 0
}

// decimals parses a column of well-formed numbers such as -12.75, which is stored as Arrow does.
//
//volley:kernel
func decimals(it volley.Item, offsets []int32, text []byte, values []float64) {
	value, divisor := 0.0, 1.0
	fraction := false
	for _, c := range text[offsets[it.X]:offsets[it.X+1]] {
		switch c {
		case '-':
			divisor = -1
		case '.':
			fraction = true
		default:
			value = value*10 + float64(c-'0')
			if fraction {
				divisor *= 10
			}
		}
	}
	values[it.X] = value / divisor
}

// validUTF8 checks the encoding of each string of a column, which is stored as Arrow does.
//
//volley:kernel
func validUTF8(it volley.Item, offsets []int32, text []byte, valid []bool) {
	valid[it.X] = utf8.Valid(text[offsets[it.X]:offsets[it.X+1]])
}

const stampLength = len("2006-01-02T15:04:05Z")

// timestamps turns well-formed RFC 3339 times, in UTC and from the year 1 on, into Unix seconds.
//
//volley:kernel
func timestamps(it volley.Item, text []byte, seconds []int64) {
	s := text[it.X*stampLength : (it.X+1)*stampLength]
	days := daysSince1970(number(s[0:4]), number(s[5:7]), number(s[8:10]))
	seconds[it.X] = int64(days*86400 + number(s[11:13])*3600 + number(s[14:16])*60 + number(s[17:19]))
}

func number(digits []byte) int {
	n := 0
	for _, c := range digits {
		n = n*10 + int(c-'0')
	}
	return n
}

// daysSince1970 starts each year in March, so that a leap day is its last.
func daysSince1970(year, month, day int) int {
	if month <= 2 {
		year--
		month += 12
	}
	return 365*year + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 + day - 719469
}

// ipv4 parses a column of dotted addresses. A malformed one gives 0.
//
//volley:kernel
func ipv4(it volley.Item, offsets []int32, text []byte, addresses []uint32) {
	addresses[it.X] = parseAddress(text[offsets[it.X]:offsets[it.X+1]])
}

func parseAddress(s []byte) uint32 {
	var address, octet uint32
	dots, digits := 0, 0
	for _, c := range s {
		switch {
		case '0' <= c && c <= '9':
			octet = octet*10 + uint32(c-'0')
			digits++
			if digits > 3 || octet > 255 {
				return 0
			}
		case c == '.' && digits > 0:
			address = address<<8 | octet
			octet, digits = 0, 0
			dots++
		default:
			return 0
		}
	}
	if dots != 3 || digits == 0 {
		return 0
	}
	return address<<8 | octet
}

// csv finds where the fields of each record end, and counts them. A comma between quotes is text.
// Fields beyond the columns are only counted.
//
//volley:kernel
func csv(it volley.Item, columns int, offsets []int32, text []byte, ends, counts []int32) {
	record, row := text[offsets[it.X]:offsets[it.X+1]], ends[it.X*columns:(it.X+1)*columns]
	field, quoted := 0, false
	for i, c := range record {
		switch {
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			if field < columns {
				row[field] = int32(i)
			}
			field++
		}
	}
	if field < columns {
		row[field] = int32(len(record))
	}
	counts[it.X] = int32(field + 1)
}

// urlDecode unescapes each query value of a column, to the same offset of the output. A malformed escape stays as it is.
//
//volley:kernel
func urlDecode(it volley.Item, offsets []int32, text, decoded []byte, lengths []int32) {
	start, end := offsets[it.X], offsets[it.X+1]
	in, out := text[start:end], decoded[start:end]
	n := 0
	for i := 0; i < len(in); i++ {
		c := in[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(in) {
			if high, low := hexDigit(in[i+1]), hexDigit(in[i+2]); high >= 0 && low >= 0 {
				c = byte(high<<4 | low)
				i += 2
			}
		}
		out[n] = c
		n++
	}
	lengths[it.X] = int32(n)
}

func hexDigit(c byte) int {
	switch {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= c && c <= 'f':
		return int(c-'a') + 10
	case 'A' <= c && c <= 'F':
		return int(c-'A') + 10
	}
	return -1
}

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

// Each field of marks has a bit for each of 64 bytes.
type marks struct{ Quotes, Backslashes, Operators, Spaces uint64 }

// jsonMarks finds the characters that give JSON its structure in each 64 bytes of text, as the first stage of simdjson does.
//
//volley:kernel
func jsonMarks(it volley.Item, text []byte, found []marks) {
	var m marks
	for i, c := range text[it.X*64 : (it.X+1)*64] {
		switch c {
		case '"':
			m.Quotes |= 1 << i
		case '\\':
			m.Backslashes |= 1 << i
		case '{', '}', '[', ']', ':', ',':
			m.Operators |= 1 << i
		case ' ', '\t', '\n', '\r':
			m.Spaces |= 1 << i
		}
	}
	found[it.X] = m
}

// unbase64 decodes each four letters into three bytes. A group with anything else in it gives zeros, and is counted.
//
//volley:kernel reduce=sum
func unbase64(it volley.Item, text, data []byte) int {
	group, malformed := 0, 0
	for _, c := range text[4*it.X : 4*it.X+4] {
		value := sextet(c)
		if value < 0 {
			group, malformed = 0, 1
			break
		}
		group = group<<6 | value
	}
	data[3*it.X], data[3*it.X+1], data[3*it.X+2] = byte(group>>16), byte(group>>8), byte(group)
	return malformed
}

func sextet(c byte) int {
	switch {
	case 'A' <= c && c <= 'Z':
		return int(c - 'A')
	case 'a' <= c && c <= 'z':
		return int(c-'a') + 26
	case '0' <= c && c <= '9':
		return int(c-'0') + 52
	case c == '+':
		return 62
	case c == '/':
		return 63
	}
	return -1
}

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
	status, at := leadingNumber(line, at+1)
	size, _ := leadingNumber(line, at+1)
	statuses[it.X], sizes[it.X] = int32(status), int64(size)
}

func leadingNumber(line []byte, at int) (value, end int) {
	for at < len(line) && '0' <= line[at] && line[at] <= '9' {
		value = 10*value + int(line[at]-'0')
		at++
	}
	return value, at
}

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

const (
	etherTypeIPv4 = 0x0800
	etherTypeVLAN = 0x8100
	protocolTCP   = 6
	protocolUDP   = 17
)

type flow struct{ Source, Destination, SourcePort, DestinationPort, Protocol uint32 }

// packets finds the flow of each captured Ethernet frame. One that is not IPv4, or is cut short, gives zeros.
// Only TCP and UDP have ports, and only in a first fragment.
//
//volley:kernel
func packets(it volley.Item, offsets []int32, capture []byte, flows []flow) {
	flows[it.X] = parseFrame(capture[offsets[it.X]:offsets[it.X+1]])
}

func parseFrame(frame []byte) flow {
	if len(frame) < 18 {
		return flow{}
	}
	etherType, payload := binary.BigEndian.Uint16(frame[12:]), frame[14:]
	if etherType == etherTypeVLAN {
		etherType, payload = binary.BigEndian.Uint16(frame[16:]), frame[18:]
	}
	if etherType != etherTypeIPv4 {
		return flow{}
	}
	return parseIPv4(payload)
}

func parseIPv4(packet []byte) flow {
	if len(packet) < 20 || packet[0]>>4 != 4 {
		return flow{}
	}
	headerLength := int(packet[0]&0x0F) * 4
	if headerLength < 20 || len(packet) < headerLength+4 {
		return flow{}
	}
	f := flow{
		Source:      binary.BigEndian.Uint32(packet[12:]),
		Destination: binary.BigEndian.Uint32(packet[16:]),
		Protocol:    uint32(packet[9]),
	}
	fragmentOffset := binary.BigEndian.Uint16(packet[6:]) & 0x1FFF
	if fragmentOffset == 0 && (f.Protocol == protocolTCP || f.Protocol == protocolUDP) {
		f.SourcePort = uint32(binary.BigEndian.Uint16(packet[headerLength:]))
		f.DestinationPort = uint32(binary.BigEndian.Uint16(packet[headerLength+2:]))
	}
	return f
}

// An order's Price is in cents.
type order struct{ Sequence, Side, Quantity, Price int32 }

// fix takes an order from each well-formed message of the FIX protocol, whose fields are tag=value and end in a byte of 1.
// A price has two decimals. A field that is absent gives 0.
//
//volley:kernel
func fix(it volley.Item, offsets []int32, messages []byte, orders []order) {
	var o order
	rest := messages[offsets[it.X]:offsets[it.X+1]]
	for len(rest) > 0 {
		var field []byte
		field, rest, _ = bytes.Cut(rest, []byte{1})
		tag, value, _ := bytes.Cut(field, []byte{'='})
		switch string(tag) {
		case "34":
			o.Sequence = fixNumber(value)
		case "38":
			o.Quantity = fixNumber(value)
		case "44":
			o.Price = fixNumber(value)
		case "54":
			o.Side = fixNumber(value)
		}
	}
	orders[it.X] = o
}

// fixNumber ignores a decimal point.
func fixNumber(text []byte) int32 {
	var n int32
	for _, c := range text {
		if c != '.' {
			n = 10*n + int32(c-'0')
		}
	}
	return n
}

// toUTF16 converts each string of a column from UTF-8, to the same offset of the output, and counts its units.
// A malformed byte gives U+FFFD.
//
//volley:kernel
func toUTF16(it volley.Item, offsets []int32, text []byte, units []uint16, lengths []int32) {
	s := text[offsets[it.X]:offsets[it.X+1]]
	out := units[offsets[it.X]:offsets[it.X+1]]
	n := 0
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		s = s[size:]
		if r < 0x10000 {
			out[n] = uint16(r)
			n++
		} else {
			high, low := utf16.EncodeRune(r)
			out[n], out[n+1] = uint16(high), uint16(low)
			n += 2
		}
	}
	lengths[it.X] = int32(n)
}
