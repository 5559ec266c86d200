package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

// gelu is the activation of a transformer, in its usual approximation.
//
//volley:kernel
func gelu(it volley.Item, in, out []float32) {
	x := in[it.X]
	inner := 0.7978846 * (x + 0.044715*x*x*x)
	out[it.X] = 0.5 * x * (1 + float32(math.Tanh(float64(inner))))
}

// softmax turns each row of scores into probabilities.
//
//volley:kernel
func softmax(it volley.Item, classes int, scores, out []float32) {
	row, result := scores[it.X*classes:][:classes], out[it.X*classes:][:classes]
	top := row[0]
	for _, s := range row {
		top = max(top, s)
	}
	var sum float32
	for k, s := range row {
		result[k] = float32(math.Exp(float64(s - top)))
		sum += result[k]
	}
	for k := range result {
		result[k] /= sum
	}
}

// conv is a 3 by 3 convolution layer with a ReLU. Its n by n outputs, one plane for each Z, come from padded planes.
//
//volley:kernel
func conv(it volley.Item, n, channels int, weights, in, out []float32) {
	padded := n + 2
	var sum float32
	for c := range channels {
		for ky := range 3 {
			for kx := range 3 {
				sum += weights[((it.Z*channels+c)*3+ky)*3+kx] * in[(c*padded+it.Y+ky)*padded+it.X+kx]
			}
		}
	}
	out[(it.Z*n+it.Y)*n+it.X] = max(sum, 0)
}

// maxpool halves each side of an image, to n by n.
//
//volley:kernel
func maxpool(it volley.Item, n int, in, out []float32) {
	i := 2*it.Y*2*n + 2*it.X
	out[it.Y*n+it.X] = max(in[i], in[i+1], in[i+2*n], in[i+2*n+1])
}

// layernorm gives each row a mean of 0 and a variance of 1, and then scales and shifts it.
//
//volley:kernel
func layernorm(it volley.Item, dim int, gain, bias, in, out []float32) {
	row := in[it.X*dim : (it.X+1)*dim]
	var mean, variance float32
	for _, x := range row {
		mean += x
	}
	mean /= float32(dim)
	for _, x := range row {
		variance += (x - mean) * (x - mean)
	}
	scale := 1 / float32(math.Sqrt(float64(variance/float32(dim)+1e-5)))
	for k, x := range row {
		out[it.X*dim+k] = (x-mean)*scale*gain[k] + bias[k]
	}
}

// dense is a fully connected layer with a ReLU. X is the neuron, which has a row of weights, and Y is the sample.
//
//volley:kernel
func dense(it volley.Item, inputs, outputs int, weights, bias, in, out []float32) {
	sum := bias[it.X]
	for k := range inputs {
		sum += weights[it.X*inputs+k] * in[it.Y*inputs+k]
	}
	out[it.Y*outputs+it.X] = max(sum, 0)
}

// adam is one step of the Adam optimiser. The corrections are 1 less each beta to the power of the step.
//
//volley:kernel
func adam(it volley.Item, rate, correction1, correction2 float32, gradients, m, v, weights []float32) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	i := it.X
	g := gradients[i]
	m[i] = beta1*m[i] + (1-beta1)*g
	v[i] = beta2*v[i] + (1-beta2)*g*g
	weights[i] -= rate * (m[i] / correction1) / (float32(math.Sqrt(float64(v[i]/correction2))) + epsilon)
}

// rope turns each pair of a token's features by an angle that encodes its position. X is the pair, and Y the token.
//
//volley:kernel
func rope(it volley.Item, dim int, cos, sin, in, out []float32) {
	i, angle := it.Y*dim+2*it.X, it.Y*dim/2+it.X
	a, b := in[i], in[i+1]
	out[i] = a*cos[angle] - b*sin[angle]
	out[i+1] = a*sin[angle] + b*cos[angle]
}

// A q4Block holds 32 weights of four bits: the first 16 in the low halves of its bytes, and the rest in the high.
type q4Block struct {
	Scale   float32
	Nibbles [16]uint8
}

// q4MatVec multiplies a language model's 4-bit matrix by a vector.
//
//volley:kernel
func q4MatVec(it volley.Item, columns int, matrix []q4Block, in, out []float32) {
	blocks := columns / 32
	var total float32
	for b, block := range matrix[it.X*blocks : (it.X+1)*blocks] {
		var sum float32
		for k, pair := range block.Nibbles {
			sum += float32(int(pair&15)-8) * in[32*b+k]
			sum += float32(int(pair>>4)-8) * in[32*b+16+k]
		}
		total += block.Scale * sum
	}
	out[it.X] = total
}

const headSize, longestContext = 64, 512

// attention is scaled dot-product attention for one new token. Each item is a head of a sequence, with its own cache of keys and values.
//
//volley:kernel
func attention(it volley.Item, length int, queries, keys, values, out []float32) {
	query := queries[it.X*headSize : (it.X+1)*headSize]
	var scores [longestContext]float32
	top := float32(-math.MaxFloat32)
	for t := range length {
		scores[t] = dot(query, keys[(it.X*length+t)*headSize:]) / float32(math.Sqrt(headSize))
		top = max(top, scores[t])
	}
	var total float32
	for t := range length {
		scores[t] = float32(math.Exp(float64(scores[t] - top)))
		total += scores[t]
	}
	var sums [headSize]float32
	for t := range length {
		for k := range sums {
			sums[k] += scores[t] * values[(it.X*length+t)*headSize+k]
		}
	}
	for k, sum := range sums {
		out[it.X*headSize+k] = sum / total
	}
}

// embeddingBag is the mean of the rows of a table that each bag names. No bag is empty.
//
//volley:kernel
func embeddingBag(it volley.Item, dim int, table []float32, offsets, ids []int32, out []float32) {
	bag, mean := ids[offsets[it.X]:offsets[it.X+1]], out[it.X*dim:(it.X+1)*dim]
	clear(mean)
	for _, id := range bag {
		row := table[int(id)*dim:]
		for k := range mean {
			mean[k] += row[k]
		}
	}
	for k := range mean {
		mean[k] /= float32(len(bag))
	}
}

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

const stateSize = 16

// mamba is the selective scan of a state-space layer. X is the channel, which has a row of a, and Y is the sequence.
// Each token has a row of b and of c, and a step and an input for each channel.
//
//volley:kernel
func mamba(it volley.Item, channels, length int, a, b, c, steps, in, out []float32) {
	var state [stateSize]float32
	for t := range length {
		token := it.Y*length + t
		i := token*channels + it.X
		var sum float32
		for s := range state {
			decay := float32(math.Exp(float64(steps[i] * a[it.X*stateSize+s])))
			state[s] = decay*state[s] + steps[i]*in[i]*b[token*stateSize+s]
			sum += state[s] * c[token*stateSize+s]
		}
		out[i] = sum
	}
}

// depthwise is MobileNet's 3 by 3 convolution of each channel by itself, with a bias and ReLU6.
// X is the channel, which varies fastest in memory. The input has a margin of one pixel around n by n.
//
//volley:kernel
func depthwise(it volley.Item, n, channels int, weights, bias, in, out []float32) {
	c, x, y := it.X, it.Y, it.Z
	sum := bias[c]
	for dy := range 3 {
		for dx := range 3 {
			sum += weights[(dy*3+dx)*channels+c] * in[((y+dy)*(n+2)+x+dx)*channels+c]
		}
	}
	out[(y*n+x)*channels+c] = min(max(sum, 0), 6)
}

// crossEntropy is each sample's loss against its label, and the gradient of that loss by its logits.
//
//volley:kernel
func crossEntropy(it volley.Item, classes int, logits []float32, labels []int32, losses, gradients []float32) {
	row := logits[it.X*classes : (it.X+1)*classes]
	gradient := gradients[it.X*classes : (it.X+1)*classes]
	top := row[0]
	for _, x := range row {
		top = max(top, x)
	}
	var sum float32
	for k, x := range row {
		gradient[k] = float32(math.Exp(float64(x - top)))
		sum += gradient[k]
	}
	for k := range gradient {
		gradient[k] /= sum
	}
	label := labels[it.X]
	gradient[label]--
	losses[it.X] = float32(math.Log(float64(sum))) + top - row[label]
}

// batchNorm normalises each feature over the samples of a batch, as in training, and then scales and shifts it. Each sample has a row.
//
//volley:kernel
func batchNorm(it volley.Item, samples, features int, gamma, beta, in, out []float32) {
	var mean, variance float32
	for s := range samples {
		mean += in[s*features+it.X]
	}
	mean /= float32(samples)
	for s := range samples {
		d := in[s*features+it.X] - mean
		variance += d * d
	}
	variance /= float32(samples)
	scale := gamma[it.X] / float32(math.Sqrt(float64(variance+1e-5)))
	for s := range samples {
		out[s*features+it.X] = (in[s*features+it.X]-mean)*scale + beta[it.X]
	}
}

// router sends each token to the two best of a mixture of experts, and weighs them by the softmax of their logits. The earlier wins a tie.
//
//volley:kernel
func router(it volley.Item, experts int, logits []float32, chosen [][2]int32, weights [][2]float32) {
	best, second := float32(math.Inf(-1)), float32(math.Inf(-1))
	var bestAt, secondAt int
	for e, logit := range logits[it.X*experts : (it.X+1)*experts] {
		if logit > best {
			second, secondAt = best, bestAt
			best, bestAt = logit, e
		} else if logit > second {
			second, secondAt = logit, e
		}
	}
	odds := float32(math.Exp(float64(second - best)))
	chosen[it.X] = [2]int32{int32(bestAt), int32(secondAt)}
	weights[it.X] = [2]float32{1 / (1 + odds), odds / (1 + odds)}
}

// requantise turns the 32-bit sums of a quantised layer into its 8-bit outputs.
// Each channel has a bias, and a scale that is a multiplier with 31 bits of fraction and a further shift to the right.
//
//volley:kernel
func requantise(it volley.Item, channels, zeroPoint int, biases, multipliers, shifts, sums []int32, out []int8) {
	i := it.Y*channels + it.X
	shift := 31 + shifts[it.X]
	product := int64(sums[i]+biases[it.X]) * int64(multipliers[it.X])
	scaled := (product + 1<<(shift-1)) >> shift
	out[i] = int8(min(max(int(scaled)+zeroPoint, math.MinInt8), math.MaxInt8))
}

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

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }

// groupNorm normalises each group of an image's channels, scales and shifts each channel, and applies SiLU, as a diffusion model does.
// Each channel is a plane of pixels, and each item is a group of one image.
//
//volley:kernel
func groupNorm(it volley.Item, groups, channelsPerGroup, pixels int, gamma, beta, in, out []float32) {
	size := channelsPerGroup * pixels
	x, y := in[it.X*size:(it.X+1)*size], out[it.X*size:(it.X+1)*size]
	mean, variance := meanAndVariance(x)
	scale := 1 / float32(math.Sqrt(float64(variance+1e-5)))
	for c := range channelsPerGroup {
		channel := it.X%groups*channelsPerGroup + c
		for i := c * pixels; i < (c+1)*pixels; i++ {
			y[i] = silu((x[i]-mean)*scale*gamma[channel] + beta[channel])
		}
	}
}

func meanAndVariance(x []float32) (mean, variance float32) {
	for _, v := range x {
		mean += v
	}
	mean /= float32(len(x))
	for _, v := range x {
		variance += (v - mean) * (v - mean)
	}
	return mean, variance / float32(len(x))
}

func silu(x float32) float32 { return x / (1 + float32(math.Exp(float64(-x)))) }

const (
	blank       = 0
	longestText = 32
)

// ctc is the loss of connectionist temporal classification: less the logarithm of the chance that a clip's frames spell its text.
// Each frame has a row of log-probabilities. A text has from 1 to longestText labels, none of them blank.
//
//volley:kernel
func ctc(it volley.Item, frames, classes, length int, texts []int32, logProbs, losses []float32) {
	text := texts[it.X*length : (it.X+1)*length]
	states := 2*length + 1 // the odd ones are the labels, and the even ones the blanks around them
	var alpha [2*longestText + 1]float32
	for s := 1; s < states; s++ {
		alpha[s] = float32(math.Inf(-1))
	}
	for t := range frames {
		row := logProbs[(it.X*frames+t)*classes:]
		for s := states - 1; s >= 0; s-- {
			sum, class := alpha[s], int32(blank)
			if s > 0 {
				sum = logAdd(sum, alpha[s-1])
			}
			if s%2 == 1 {
				class = text[s/2]
				if s > 1 && class != text[s/2-1] {
					sum = logAdd(sum, alpha[s-2])
				}
			}
			alpha[s] = sum + row[class]
		}
	}
	losses[it.X] = -logAdd(alpha[states-1], alpha[states-2])
}

func logAdd(a, b float32) float32 {
	if a < b {
		a, b = b, a
	}
	if math.IsInf(float64(b), -1) {
		return a
	}
	return a + float32(math.Log1p(math.Exp(float64(b-a))))
}

type labelledBox struct {
	Left, Top, Right, Bottom float32
	Class                    int32
}

func (d labelledBox) area() float32 { return (d.Right - d.Left) * (d.Bottom - d.Top) }

// overlap is the intersection of two boxes over their union.
func overlap(a, b labelledBox) float32 {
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
func nms(it volley.Item, count int, threshold float32, detections []labelledBox, kept []bool) {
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
