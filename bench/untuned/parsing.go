package untuned

import (
	"bytes"
	"math"

	"github.com/volley-hpc/volley"
)

type location struct{ Latitude, Longitude float64 }

// nmea reads the location from each GGA sentence of a GPS receiver's log, such as
// $GPGGA,123519,4807.038,N,01131.000,E,1,08,0.9,545.4,M,46.9,M,,*47.
// A sentence of another kind, with a wrong checksum or without a location is not valid.
//
//volley:kernel
func nmea(it volley.Item, offsets []int32, text []byte, locations []location, valid []bool) {
	locations[it.X], valid[it.X] = parseSentence(text[offsets[it.X]:offsets[it.X+1]])
}

func parseSentence(line []byte) (location, bool) {
	if !bytes.HasPrefix(line, []byte("$GPGGA,")) {
		return location{}, false
	}
	body, check, found := bytes.Cut(line[1:], []byte("*"))
	if !found || len(check) != 2 {
		return location{}, false
	}
	var sum byte
	for _, c := range body {
		sum ^= c
	}
	const hex = "0123456789ABCDEF"
	if check[0] != hex[sum>>4] || check[1] != hex[sum&15] {
		return location{}, false
	}
	_, body = nextField(body) // the kind
	_, body = nextField(body) // the time
	latitude, body := nextField(body)
	northSouth, body := nextField(body)
	longitude, body := nextField(body)
	eastWest, _ := nextField(body)
	if len(latitude) == 0 || len(longitude) == 0 {
		return location{}, false
	}
	l := location{degrees(latitude), degrees(longitude)}
	if string(northSouth) == "S" {
		l.Latitude = -l.Latitude
	}
	if string(eastWest) == "W" {
		l.Longitude = -l.Longitude
	}
	return l, true
}

func nextField(s []byte) (field, rest []byte) {
	field, rest, _ = bytes.Cut(s, []byte(","))
	return field, rest
}

// degrees converts an angle whose last two whole digits, and fraction, are minutes.
func degrees(field []byte) float64 {
	value, scale, fraction := 0.0, 1.0, false
	for _, c := range field {
		if c == '.' {
			fraction = true
			continue
		}
		value = value*10 + float64(c-'0')
		if fraction {
			scale *= 10
		}
	}
	value /= scale
	whole := math.Floor(value / 100)
	return whole + (value-100*whole)/60
}
