package untuned

import "github.com/volley-hpc/volley"

type detection struct {
	Left, Top, Right, Bottom float32
	Class                    int32
}

func (d detection) area() float32 { return (d.Right - d.Left) * (d.Bottom - d.Top) }

// overlap is the intersection of two boxes over their union.
func overlap(a, b detection) float32 {
	width := min(a.Right, b.Right) - max(a.Left, b.Left)
	height := min(a.Bottom, b.Bottom) - max(a.Top, b.Top)
	if width <= 0 || height <= 0 {
		return 0
	}
	shared := width * height
	return shared / (a.area() + b.area() - shared)
}

// nms is the non-maximum suppression of an object detector. Each image has count detections, best first.
// One is kept unless it overlaps a better one of its class, which was itself kept, by more than the threshold.
//
//volley:kernel
func nms(it volley.Item, count int, threshold float32, detections []detection, kept []bool) {
	boxes := detections[it.X*count : (it.X+1)*count]
	keep := kept[it.X*count : (it.X+1)*count]
	for i, box := range boxes {
		keep[i] = true
		for j, better := range boxes[:i] {
			if keep[j] && better.Class == box.Class && overlap(better, box) > threshold {
				keep[i] = false
				break
			}
		}
	}
}
