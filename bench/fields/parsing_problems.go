package fields

import (
	stdbase64 "encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"net/url"
	"strconv"
	"time"
	"unicode/utf8"

	p "github.com/volley-hpc/volley/bench/problem"
	"github.com/volley-hpc/volley/bench/workload"
)

var parsingProblems = []p.Problem{
	p.New("parsing", "digits", 1<<16, 1<<23, func(n int) p.Job {
		text := workload.Fill(8*n, func(i int) byte {
			if h := workload.Hash(1, i); h>>22 != 0 {
				return '0' + byte(h%10)
			}
			return '?'
		})
		return p.Launch(digitsKernel, p.Over(n), p.In(text), p.Exact[int32](n))
	}),
	p.New("parsing", "base64", 1<<16, 1<<23, func(n int) p.Job {
		return p.Launch(base64Kernel, p.Over(n), p.Bytes(1, 3*n), p.Exact[byte](4*n))
	}),
	p.New("parsing", "unhex", 1<<18, 1<<25, func(n int) p.Job {
		const letters = "0123456789abcdef0123456789ABCDE?"
		text := workload.Fill(2*n, func(i int) byte { return letters[workload.Hash(1, i)>>27] })
		return p.Launch(unhexKernel, p.Over(n), p.In(text), p.Exact[byte](n))
	}),
	p.New("parsing", "decimals", 1<<14, 4_000_000, func(n int) p.Job {
		offsets, text := decimalColumn(n)
		return p.Launch(decimalsKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[float64](n))
	}),
	p.New("parsing", "validutf8", 2048, 1_000_000, func(n int) p.Job {
		offsets, text := textColumn(n)
		return p.Launch(validUTF8Kernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[bool](n))
	}),
	p.New("parsing", "timestamps", 1<<14, 4_000_000, func(n int) p.Job {
		var text []byte
		for i := range n {
			text = time.Unix(int64(workload.Hash(1, i)), 0).UTC().AppendFormat(text, time.RFC3339)
		}
		return p.Launch(timestampsKernel, p.Over(n), p.In(text), p.Exact[int64](n))
	}),
	p.New("parsing", "ipv4", 1<<14, 3_000_000, func(n int) p.Job {
		offsets, text := addressColumn(n)
		return p.Launch(ipv4Kernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[uint32](n))
	}),
	p.New("parsing", "csv", 4096, 800_000, func(n int) p.Job {
		const columns = 8
		offsets, text := records(n, columns)
		return p.Launch(csvKernel, p.Over(n), p.Value(columns), p.In(offsets), p.In(text), p.Exact[int32](n*columns), p.Exact[int32](n))
	}),
	p.New("parsing", "urldecode", 2048, 450_000, func(n int) p.Job {
		offsets, text := queries(n)
		return p.Launch(urlDecodeKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[byte](len(text)), p.Exact[int32](n))
	}),
	p.New("parsing", "uuids", 1<<14, 2_000_000, func(n int) p.Job {
		return p.Launch(uuidsKernel, p.Over(n), p.In(uuidColumn(n)), p.Exact[uuid](n), p.Exact[bool](n))
	}),
	p.New("parsing", "jsonmarks", 1<<13, 1_000_000, func(n int) p.Job {
		return p.Launch(jsonMarksKernel, p.Over(n), p.In(jsonLines(64*n)), p.Exact[marks](n))
	}),
	p.New("parsing", "unbase64", 1<<16, 12_000_000, func(n int) p.Job {
		text := stdbase64.StdEncoding.AppendEncode(nil, workload.Bytes(1, 3*n))
		for i := range n / 1000 {
			text[workload.Hash(2, i)%uint32(len(text))] = byte(workload.Hash(3, i))
		}
		return p.Launch(unbase64Kernel, p.Over(n), p.In(text), p.Exact[byte](3*n), p.Result[int]())
	}),
	p.New("parsing", "accesslog", 4096, 700_000, func(n int) p.Job {
		offsets, text := logLines(n)
		return p.Launch(accessLogKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[int32](n), p.Exact[int64](n))
	}),
	p.New("parsing", "iban", 1<<13, 2_000_000, func(n int) p.Job {
		offsets, text := accounts(n)
		return p.Launch(ibanKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[bool](n))
	}),
	p.New("parsing", "durations", 1<<14, 4_000_000, func(n int) p.Job {
		offsets, text := durationColumn(n)
		return p.Launch(durationsKernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[time.Duration](n))
	}),
	p.New("parsing", "packets", 1<<13, 1_500_000, func(n int) p.Job {
		offsets, capture := capturedFrames(n)
		return p.Launch(packetsKernel, p.Over(n), p.In(offsets), p.In(capture), p.Exact[flow](n))
	}),
	p.New("parsing", "fix", 4096, 800_000, func(n int) p.Job {
		offsets, messages := orderMessages(n)
		return p.Launch(fixKernel, p.Over(n), p.In(offsets), p.In(messages), p.Exact[order](n))
	}),
	p.New("parsing", "toutf16", 2048, 400_000, func(n int) p.Job {
		offsets, text := posts(n)
		return p.Launch(toUTF16Kernel, p.Over(n), p.In(offsets), p.In(text), p.Exact[uint16](len(text)), p.Exact[int32](n))
	}),
}

// decimalColumn returns amounts of up to five digits and two decimals, a fifth of them negative.
func decimalColumn(n int) (offsets []int32, text []byte) {
	offsets = make([]int32, n+1)
	for i := range n {
		cents := math.Round(between(1, i, -0.25, 1) * math.Pow10(3+int(workload.Hash(2, i)%5)))
		text = strconv.AppendFloat(text, cents/100, 'f', -1, 64)
		offsets[i+1] = int32(len(text))
	}
	return offsets, text
}

// textColumn returns strings of 4 to 35 characters. Five in eight are ASCII, the rest are mixed with longer characters, and one in 50 is damaged.
func textColumn(n int) (offsets []int32, text []byte) {
	scripts := []rune{'a', 'a', 'a', 'a', 'a', 'α', '一', '😀'}
	offsets = make([]int32, n+1)
	for i := range n {
		script := scripts[workload.Hash(1, i)%8]
		for range 4 + workload.Hash(2, i)%32 {
			first := script
			if workload.Unit(3, len(text)) < 0.5 {
				first = 'a'
			}
			text = utf8.AppendRune(text, first+rune(workload.Hash(4, len(text))%24))
		}
		if workload.Hash(5, i)%50 == 0 {
			text[len(text)-1-int(workload.Hash(6, i)%4)] = byte(workload.Hash(7, i)) | 0x80
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, text
}

// addressColumn returns random addresses. In one of 50, a character is replaced.
func addressColumn(n int) (offsets []int32, text []byte) {
	offsets = make([]int32, n+1)
	for i := range n {
		h := workload.Hash(1, i)
		text = netip.AddrFrom4([4]byte{byte(h), byte(h >> 8), byte(h >> 16), byte(h >> 24)}).AppendTo(text)
		if workload.Hash(2, i)%50 == 0 {
			text[len(text)-1-int(workload.Hash(3, i)%7)] = ".9x"[workload.Hash(4, i)%3]
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, text
}

// records returns fields of up to 14 letters, one in 16 of them quoted around a comma. One record in 50 has a field too many.
func records(n, columns int) (offsets []int32, text []byte) {
	const letters = "abcdefghijklmn"
	offsets = make([]int32, n+1)
	for i := range n {
		fields := columns
		if workload.Hash(1, i)%50 == 0 {
			fields++
		}
		for k := range fields {
			if k > 0 {
				text = append(text, ',')
			}
			field := letters[:workload.Hash(2, len(text))%15]
			if workload.Hash(3, len(text))%16 == 0 {
				field = `"` + field + `, jr"`
			}
			text = append(text, field...)
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, text
}

// queries returns escaped strings of 8 to 60 characters, of which one in 20 needs an escape. In one string of 50, a stray % replaces a byte.
func queries(n int) (offsets []int32, text []byte) {
	const plain, reserved = "etaoinshrdlucmfw2 ", "/:&=,?"
	offsets = make([]int32, n+1)
	for i := range n {
		query := workload.Fill(8+int(workload.Hash(1, i)%53), func(k int) byte {
			h := int(workload.Hash(2, len(text)+k) >> 1)
			if h%20 == 0 {
				return reserved[h/20%len(reserved)]
			}
			return plain[h/20%len(plain)]
		})
		text = append(text, url.QueryEscape(string(query))...)
		if workload.Hash(3, i)%50 == 0 {
			text[len(text)-1-int(workload.Hash(4, i)%8)] = '%'
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, text
}

// uuidColumn returns n UUIDs, of which one in 10 is in upper case. In one of 100, a random byte replaces a character.
func uuidColumn(n int) (text []byte) {
	for i := range n {
		format := "%08x-%04x-%04x-%04x-%012x"
		if workload.Hash(1, i)%10 == 0 {
			format = "%08X-%04X-%04X-%04X-%012X"
		}
		high, low := p.Word(2, i), p.Word(3, i)
		text = fmt.Appendf(text, format, high>>32, uint16(high>>16), uint16(high), low>>48, low&(1<<48-1))
		if workload.Hash(4, i)%100 == 0 {
			text[i*uuidLength+int(workload.Hash(5, i)%uint32(uuidLength))] = byte(workload.Hash(6, i))
		}
	}
	return text
}

// jsonLines returns the first bytes of a log that has an object on each line.
func jsonLines(size int) (text []byte) {
	messages := []string{`ok`, `cache miss, asking the origin`, `no such key: \"colour\"`, `cannot open C:\\data\\café.txt`, `slow query\n\tSELECT 1`}
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, `{"id": %d, "user": "%x", "message": "%s", "timings": [%d, %d], "peer": {"port": %d}}`,
			i, workload.Hash(1, i), messages[workload.Hash(2, i)%uint32(len(messages))], workload.Hash(3, i)%100, workload.Hash(4, i)%5000, uint16(workload.Hash(5, i)))
		text = append(text, []string{"\n", "\n", "\r\n", "\t\n"}[workload.Hash(6, i)%4]...)
	}
	return text[:size]
}

// logLines returns n lines, of which one in 100 is cut short. Spare bytes follow the last, for the ISPC peer.
func logLines(n int) (offsets []int32, text []byte) {
	const path = "/static/images/products/2024/spring/catalogue/large/front.jpg"
	offsets = make([]int32, n+1)
	for i := range n {
		h := workload.Hash(1, i)
		outcome := fmt.Sprint("200 ", workload.Hash(2, i)>>(10+h%16))
		if h%7 == 0 {
			outcome = "304 -"
		}
		line := fmt.Sprintf(`10.%d.%d.%d - - [12/Mar/2024:09:%02d:%02d +0000] "GET %s HTTP/1.1" %s`,
			byte(h>>8), byte(h>>16), h>>24, i/60%60, i%60, path[:1+workload.Hash(3, i)%uint32(len(path))], outcome)
		if workload.Hash(4, i)%100 == 0 {
			line = line[:workload.Hash(5, i)%uint32(len(line))]
		}
		text = append(text, line...)
		offsets[i+1] = int32(len(text))
	}
	return offsets, append(text, make([]byte, 64)...)
}

// accounts returns n IBANs of six countries, of which one in 20 has a character mistyped. Spare bytes follow the last, for the ISPC peer.
func accounts(n int) (offsets []int32, text []byte) {
	countries := []struct {
		code            string
		letters, digits int
	}{{"DE", 0, 18}, {"FR", 0, 23}, {"GB", 4, 14}, {"NL", 4, 10}, {"IT", 1, 22}, {"BE", 0, 12}}
	offsets = make([]int32, n+1)
	for i := range n {
		country := countries[workload.Hash(1, i)%uint32(len(countries))]
		text = append(append(text, country.code...), "00"...)
		remainder := 0
		for k := range country.letters + country.digits {
			h := int(workload.Hash(2, len(text)) >> 1)
			if k < country.letters {
				text, remainder = append(text, byte('A'+h%26)), (100*remainder+10+h%26)%97
			} else {
				text, remainder = append(text, byte('0'+h%10)), (10*remainder+h%10)%97
			}
		}
		for _, letter := range country.code {
			remainder = (100*remainder + 10 + int(letter-'A')) % 97
		}
		account, check := text[offsets[i]:], 98-100*remainder%97
		account[2], account[3] = byte('0'+check/10), byte('0'+check%10)
		if workload.Hash(3, i)%20 == 0 {
			account[workload.Hash(4, i)%uint32(len(account))] = byte(' ' + workload.Hash(5, i)%95)
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, append(text, make([]byte, 4)...)
}

// durationColumn returns n durations of one to four parts, of which one in 50 has a character mistyped. Spare bytes follow the last, for the ISPC peer.
func durationColumn(n int) (offsets []int32, text []byte) {
	units := []struct {
		name  string
		limit uint32
	}{{"h", 48}, {"m", 60}, {"s", 60}, {"ms", 1000}}
	offsets = make([]int32, n+1)
	for i := range n {
		chosen := 1 + workload.Hash(1, i)%15
		for k, unit := range units {
			if chosen>>k&1 == 1 {
				text = fmt.Appendf(text, "%d%s", workload.Hash(2, 4*i+k)%unit.limit, unit.name)
			}
		}
		if last := text[offsets[i]:]; workload.Hash(3, i)%50 == 0 {
			last[workload.Hash(4, i)%uint32(len(last))] = byte(' ' + workload.Hash(5, i)%95)
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, append(text, make([]byte, 4)...)
}

// capturedFrames returns the first 60 to 96 bytes of n frames. Most are TCP over IPv4, and a quarter have a VLAN tag.
// A few are UDP, ICMP or ARP, have options, are later fragments, or are cut short. Spare bytes follow the last, for the ISPC peer.
func capturedFrames(n int) (offsets []int32, capture []byte) {
	const etherTypeARP, protocolICMP = 0x0806, 1
	offsets = make([]int32, n+1)
	for i := range n {
		oneIn := func(stream, odds uint32) bool { return workload.Hash(stream, i)%odds == 0 }
		frame := workload.Fill(60+int(workload.Hash(1, i)%37), func(k int) byte { return byte(workload.Hash(2, len(capture)+k)) })
		etherType := frame[12:]
		if oneIn(3, 4) {
			binary.BigEndian.PutUint16(etherType, etherTypeVLAN)
			etherType = frame[16:]
		}
		binary.BigEndian.PutUint16(etherType, etherTypeIPv4)
		if oneIn(4, 30) {
			binary.BigEndian.PutUint16(etherType, etherTypeARP)
		}
		packet := etherType[2:]
		packet[0], packet[6], packet[7], packet[9] = 0x45, 0x40, 0, protocolTCP
		if oneIn(5, 5) {
			packet[9] = protocolUDP
		} else if oneIn(6, 40) {
			packet[9] = protocolICMP
		}
		if oneIn(7, 50) {
			packet[0] = 0x47
		}
		if oneIn(8, 100) {
			packet[6], packet[7] = 0, 185
		}
		if oneIn(9, 200) {
			frame = frame[:workload.Hash(10, i)%48]
		}
		capture = append(capture, frame...)
		offsets[i+1] = int32(len(capture))
	}
	return offsets, append(capture, make([]byte, 96)...)
}

// orderMessages returns new orders, of which a fifth are at the market and have no price. Spare bytes follow the last, for the peers.
func orderMessages(n int) (offsets []int32, messages []byte) {
	symbols := []string{"F", "GE", "IBM", "MSFT", "GOOGL"}
	offsets = make([]int32, n+1)
	for i := range n {
		upTo := func(stream, limit uint32) uint32 { return workload.Hash(stream, i) % limit }
		body := fmt.Appendf(nil, "35=D\x0149=DESK%d\x0156=VENUE\x0134=%d\x0152=20270104-14:30:%02d.%03d\x0111=%X\x0155=%s\x0154=%d\x0138=%d\x01",
			upTo(1, 200), i+1, i/1000%60, i%1000, workload.Hash(2, i), symbols[upTo(3, 5)], 1+upTo(4, 2), 10*(1+upTo(5, 300)))
		if upTo(6, 5) == 0 {
			body = append(body, "40=1\x01"...)
		} else {
			body = fmt.Appendf(body, "40=2\x0144=%d.%02d\x01", 1+upTo(7, 400), upTo(8, 100))
		}
		messages = fmt.Appendf(messages, "8=FIX.4.4\x019=%d\x01%s", len(body), body)
		var checksum byte
		for _, c := range messages[offsets[i]:] {
			checksum += c
		}
		messages = fmt.Appendf(messages, "10=%03d\x01", checksum)
		offsets[i+1] = int32(len(messages))
	}
	return offsets, append(messages, make([]byte, 128)...)
}

// posts returns texts of 20 to 139 characters: half in ASCII, and the rest with accents, in Cyrillic or in Chinese.
// A tenth end in an emoji, and one in a hundred is cut short by a byte. Spare bytes follow the last, for the peers.
func posts(n int) (offsets []int32, text []byte) {
	offsets = make([]int32, n+1)
	for i := range n {
		script := workload.Hash(1, i) % 10
		for range 20 + workload.Hash(2, i)%120 {
			h := workload.Hash(3, len(text))
			letter := rune(h >> 16)
			r := 'a' + letter%26
			switch {
			case script == 9:
				r = 0x4E00 + letter%0x5000
			case h%6 == 0:
				r = ' '
			case script == 8:
				r = 0x430 + letter%32
			case script >= 5 && h>>8%16 == 0:
				r = 0xE0 + letter%16
			}
			text = utf8.AppendRune(text, r)
		}
		if workload.Hash(4, i)%10 == 0 {
			text = utf8.AppendRune(text, 0x1F600+rune(i%64))
		}
		if workload.Hash(5, i)%100 == 0 {
			text = text[:len(text)-1]
		}
		offsets[i+1] = int32(len(text))
	}
	return offsets, append(text, make([]byte, 128)...)
}
