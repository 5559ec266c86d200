package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// lstm advances the cells of a batch by one step. A row of gates holds the inputs, forgets, candidates and outputs, before activation.
//
//volley:kernel
func lstm(it volley.Item, units int, gates, cells, nextCells, hidden []float32) {
	row, i := gates[it.Y*4*units:(it.Y+1)*4*units], it.Y*units+it.X
	input, forget := sigmoid(row[it.X]), sigmoid(row[units+it.X])
	candidate, output := tanh(row[2*units+it.X]), sigmoid(row[3*units+it.X])
	cell := forget*cells[i] + input*candidate
	nextCells[i], hidden[i] = cell, output*tanh(cell)
}

func sigmoid(x float32) float32 { return 1 / (1 + float32(math.Exp(float64(-x)))) }

func tanh(x float32) float32 { return float32(math.Tanh(float64(x))) }
