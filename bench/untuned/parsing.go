package untuned

import "github.com/volley-hpc/volley"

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
