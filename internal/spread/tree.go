package spread

// A Branch is the ranks from First up to End, in the tree down which commands go and up
// which reports come. First leads it.
type Branch struct{ First, End int }

// Children divides a branch, less its leader. Neighbours in the split stay together.
func (b Branch) Children() (children []Branch) {
	const fanOut = 16
	rest := b.End - b.First - 1
	count := min(rest, fanOut)
	for i := range count {
		children = append(children, Branch{b.First + 1 + i*rest/count, b.First + 1 + (i+1)*rest/count})
	}
	return children
}
