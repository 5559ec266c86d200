package conformance

import "github.com/volley-hpc/volley"

type centre struct {
	Center, Sum float32
	Count       int32
	Widest      uint8
	Used        bool
}

// drift accumulates some fields of an element, reads one, and stores to another.
//
//volley:kernel
func drift(it volley.Item, keys []int32, values []float32, centres []centre) {
	c, v := &centres[keys[it.X]], values[it.X]
	c.Sum += v - c.Center
	c.Count++
	c.Widest = max(c.Widest, uint8(v))
	c.Used = true
}

const wideDim = 40

type wideCentre struct{ Sum, Center [wideDim]float32 }

// driftWide reads every element, and indexes its fields by a variable.
//
//volley:kernel
func driftWide(it volley.Item, dim int, values []float32, centres []wideCentre) {
	nearest := 0
	for k := range centres {
		if centres[k].Center[0] <= values[it.X] {
			nearest = k
		}
	}
	for d := range dim {
		centres[nearest].Sum[d] += values[it.X] - centres[nearest].Center[d]
	}
}

// driftColumns has one element for each X, whose fields are numbers side by side.
//
//volley:kernel
func driftColumns(it volley.Item, values, triples []float32) {
	triples[3*it.X+1] += values[it.Y*it.Size().X+it.X] - triples[3*it.X]
}

// An order has fields of several types, and gaps between them.
type order struct {
	id     int64
	open   bool
	name   [10]byte
	units  int32
	price  float64
	side   uint8
	venue  int16
	weight float32
	level  uint8
}

//volley:kernel
func pickOrders(it volley.Item, places []int32, orders, picked []order) {
	picked[it.X] = orders[places[it.X]]
}

// swapOrders exchanges neighbours, and leaves each level where it was.
//
//volley:kernel
func swapOrders(it volley.Item, orders []order) {
	a, b := &orders[2*it.X], &orders[2*it.X+1]
	*a, *b = *b, *a
	a.level, b.level = b.level, a.level
}

// copyTerms copies two fields, and not the one between them.
//
//volley:kernel
func copyTerms(it volley.Item, places []int32, orders, copies []order) {
	from, to := orders[it.X], &copies[places[it.X]]
	to.side, to.weight = from.side, from.weight
}
