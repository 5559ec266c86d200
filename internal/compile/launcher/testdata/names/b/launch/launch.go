// Package launch has the name of its sibling.
package launch

type Count struct{ hits, misses int32 }

func Hit(hit bool) Count {
	if hit {
		return Count{hits: 1}
	}
	return Count{misses: 1}
}

func (c Count) Ratio() float64 { return float64(c.hits) / float64(c.misses) }
