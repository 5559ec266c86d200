package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

const anchorsPerCell = 3

type detection struct{ X, Y, Width, Height, Score float32 }

// yolo decodes the last layer of an object detector. Each image has side by side cells, stride pixels apart.
// Each of a cell's anchors predicts four numbers for a box, one for whether it holds an object, and one for each class.
//
//volley:kernel
func yolo(it volley.Item, side, classes int, stride float32, anchors [][2]float32, logits []float32, boxes []detection, labels []int32) {
	prediction := logits[it.X*(5+classes) : (it.X+1)*(5+classes)]
	scores, best := prediction[5:], 0
	for class, score := range scores {
		if score > scores[best] {
			best = class
		}
	}
	anchor, cell := anchors[it.X%anchorsPerCell], it.X/anchorsPerCell
	boxes[it.X] = detection{
		X:      (float32(cell%side) + sigmoid(prediction[0])) * stride,
		Y:      (float32(cell/side%side) + sigmoid(prediction[1])) * stride,
		Width:  anchor[0] * exp(prediction[2]),
		Height: anchor[1] * exp(prediction[3]),
		Score:  sigmoid(prediction[4]) * sigmoid(scores[best]),
	}
	labels[it.X] = int32(best)
}

func exp(x float32) float32     { return float32(math.Exp(float64(x))) }
func sigmoid(x float32) float32 { return 1 / (1 + exp(-x)) }
