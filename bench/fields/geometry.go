package fields

import "github.com/volley-hpc/volley"

// geofence tells whether each point is inside a polygon, by counting the edges that a ray from it crosses.
//
//volley:kernel
func geofence(it volley.Item, corners int, polygon, points []position, inside []bool) {
	p, odd := points[it.X], false
	a := polygon[corners-1]
	for _, b := range polygon[:corners] {
		if (a.Y > p.Y) != (b.Y > p.Y) && p.X < a.X+(b.X-a.X)*(p.Y-a.Y)/(b.Y-a.Y) {
			odd = !odd
		}
		a = b
	}
	inside[it.X] = odd
}
