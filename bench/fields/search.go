package fields

import (
	"math"
	"math/bits"

	"github.com/volley-hpc/volley"
)

// scoreInt8 is the dot product of a query with each quantised vector.
//
//volley:kernel
func scoreInt8(it volley.Item, dim int, query, vectors []int8, scores []int32) {
	var sum int32
	for k, v := range vectors[it.X*dim : (it.X+1)*dim] {
		sum += int32(v) * int32(query[k])
	}
	scores[it.X] = sum
}

// distance is the squared distance from a query to each vector.
//
//volley:kernel
func distance(it volley.Item, dim int, query, vectors, out []float32) {
	var sum float32
	for k := range dim {
		d := vectors[it.X*dim+k] - query[k]
		sum += d * d
	}
	out[it.X] = sum
}

// A code is a binary embedding of 256 bits.
type code [4]uint64

// hamming counts the bits in which each code differs from the query.
//
//volley:kernel
func hamming(it volley.Item, query []uint64, codes []code, out []int32) {
	differ := 0
	for k, word := range codes[it.X] {
		differ += bits.OnesCount64(word ^ query[k])
	}
	out[it.X] = int32(differ)
}

type point struct{ X, Y, Z float32 }

// nearest finds the centre that is closest to each point, as k-means does.
//
//volley:kernel
func nearest(it volley.Item, k int, centres, points []point, cluster []int32) {
	p := points[it.X]
	best, least := 0, float32(1e30)
	for i, c := range centres[:k] {
		dx, dy, dz := p.X-c.X, p.Y-c.Y, p.Z-c.Z
		if d := dx*dx + dy*dy + dz*dz; d < least {
			best, least = i, d
		}
	}
	cluster[it.X] = int32(best)
}

// cosine is the similarity of each vector to a query of length 1.
//
//volley:kernel
func cosine(it volley.Item, dim int, query, vectors, out []float32) {
	v := vectors[it.X*dim : (it.X+1)*dim]
	var dot, norm float32
	for k := range v {
		dot += v[k] * query[k]
		norm += v[k] * v[k]
	}
	out[it.X] = dot / float32(math.Sqrt(float64(norm)))
}

const subspaces = 8

// quantised is the distance to each product-quantised vector, from a table for each subspace.
//
//volley:kernel
func quantised(it volley.Item, tables []float32, codes []uint8, out []float32) {
	var sum float32
	for m := range subspaces {
		sum += tables[m*256+int(codes[it.X*subspaces+m])]
	}
	out[it.X] = sum
}

type centroid struct{ X, Y, Z, Count float32 }

// centroids adds each point to the total of its cluster, as k-means does.
//
//volley:kernel
func centroids(it volley.Item, points []point, cluster []int32, totals []centroid) {
	p, total := points[it.X], &totals[cluster[it.X]]
	total.X += p.X
	total.Y += p.Y
	total.Z += p.Z
	total.Count++
}

// absmax quantises each embedding to int8, with a scale of its own.
//
//volley:kernel
func absmax(it volley.Item, dim int, vectors []float32, codes []int8, scales []float32) {
	v := vectors[it.X*dim : (it.X+1)*dim]
	largest := float32(1e-12)
	for _, x := range v {
		largest = max(largest, float32(math.Abs(float64(x))))
	}
	scale := largest / 127
	for k, x := range v {
		codes[it.X*dim+k] = int8(math.Round(float64(x / scale)))
	}
	scales[it.X] = scale
}

// A place is in degrees.
type place struct{ Lat, Lon float64 }

// haversine is the distance over the Earth from one place to each of many.
//
//volley:kernel
func haversine(it volley.Item, lat, lon float64, places []place, km []float64) {
	const radius, radians = 6371, math.Pi / 180
	to := places[it.X]
	sinLat, sinLon := math.Sin((to.Lat-lat)*radians/2), math.Sin((to.Lon-lon)*radians/2)
	a := sinLat*sinLat + math.Cos(lat*radians)*math.Cos(to.Lat*radians)*sinLon*sinLon
	km[it.X] = 2 * radius * math.Asin(math.Sqrt(a))
}

type term struct {
	ID     int32
	Weight float32
}

// sparseDot scores each sparse embedding against a query, by merging their sorted terms.
//
//volley:kernel
func sparseDot(it volley.Item, length int, query []term, offsets []int32, terms []term, scores []float32) {
	document := terms[offsets[it.X]:offsets[it.X+1]]
	var score float32
	for i, j := 0, 0; i < length && j < len(document); {
		switch {
		case query[i].ID < document[j].ID:
			i++
		case query[i].ID > document[j].ID:
			j++
		default:
			score += query[i].Weight * document[j].Weight
			i++
			j++
		}
	}
	scores[it.X] = score
}

// maxSim scores documents as ColBERT does: each token of the query adds its greatest product with a token of the document.
//
//volley:kernel
func maxSim(it volley.Item, dim, queryTokens int, query []float32, offsets []int32, tokens, scores []float32) {
	var score float32
	for q := range queryTokens {
		best := float32(-math.MaxFloat32)
		for t := int(offsets[it.X]); t < int(offsets[it.X+1]); t++ {
			best = max(best, dot(query[q*dim:(q+1)*dim], tokens[t*dim:(t+1)*dim]))
		}
		score += best
	}
	scores[it.X] = score
}

func dot(a, b []float32) float32 {
	var sum float32
	for k := range a {
		sum += a[k] * b[k]
	}
	return sum
}

const longestWord = 32

// levenshtein is the edit distance from a query to each word of a column. The query has at most longestWord bytes.
//
//volley:kernel
func levenshtein(it volley.Item, length int, query []byte, offsets []int32, text []byte, distances []int32) {
	var row [longestWord + 1]int
	for j := range length + 1 {
		row[j] = j
	}
	for i, c := range text[offsets[it.X]:offsets[it.X+1]] {
		diagonal := row[0]
		row[0] = i + 1
		for j := range length {
			cost := diagonal
			if c != query[j] {
				cost++
			}
			diagonal = row[j+1]
			row[j+1] = min(cost, row[j]+1, row[j+1]+1)
		}
	}
	distances[it.X] = int32(row[length])
}

const kept = 10

// topK finds the positions of the greatest scores of each query, best first. The earlier wins a tie.
//
//volley:kernel
func topK(it volley.Item, candidates int, scores []float32, ids []int32) {
	var best [kept]float32
	var where [kept]int32
	for k := range best {
		best[k] = -math.MaxFloat32
	}
	for i, score := range scores[it.X*candidates : (it.X+1)*candidates] {
		if score <= best[kept-1] {
			continue
		}
		k := kept - 1
		for ; k > 0 && best[k-1] < score; k-- {
			best[k], where[k] = best[k-1], where[k-1]
		}
		best[k], where[k] = score, int32(i)
	}
	copy(ids[it.X*kept:], where[:])
}

const queryTerms = 8

// bm25 scores each candidate of a hybrid search, from its length and how often it holds each term of the query.
//
//volley:kernel
func bm25(it volley.Item, meanLength float32, idf []float32, counts []uint8, lengths []int32, scores []float32) {
	const k1, b = 1.2, 0.75
	norm := k1 * (1 - b + b*float32(lengths[it.X])/meanLength)
	var score float32
	for t, count := range counts[it.X*queryTerms : (it.X+1)*queryTerms] {
		tf := float32(count)
		score += idf[t] * tf * (k1 + 1) / (tf + norm)
	}
	scores[it.X] = score
}

// jensenShannon is the divergence of each document's distribution over topics from the query's.
//
//volley:kernel
func jensenShannon(it volley.Item, topics int, query, documents, divergences []float32) {
	var sum float32
	for k, share := range documents[it.X*topics : (it.X+1)*topics] {
		mean := (share + query[k]) / 2
		sum += relativeEntropy(share, mean) + relativeEntropy(query[k], mean)
	}
	divergences[it.X] = sum / 2
}

func relativeEntropy(p, q float32) float32 {
	if p == 0 {
		return 0
	}
	return p * float32(math.Log(float64(p/q)))
}

// A bfloat16 is the upper half of a float32.
type bfloat16 uint16

func (b bfloat16) float() float32 { return math.Float32frombits(uint32(b) << 16) }

// rerank scores the candidates that an index found, by the dot product of the query with each one's stored vector.
//
//volley:kernel
func rerank(it volley.Item, dim int, query []float32, vectors []bfloat16, candidates []int32, scores []float32) {
	id := int(candidates[it.X])
	var sum float32
	for k, v := range vectors[id*dim : (id+1)*dim] {
		sum += query[k] * v.float()
	}
	scores[it.X] = sum
}

// normalise scales each embedding to a length of 1, so that a dot product gives the cosine. A zero vector stays zero.
//
//volley:kernel
func normalise(it volley.Item, dim int, vectors, units []float32) {
	vector := vectors[it.X*dim : (it.X+1)*dim]
	var squares float32
	for _, v := range vector {
		squares += v * v
	}
	length := max(float32(math.Sqrt(float64(squares))), 1e-12)
	for k, v := range vector {
		units[it.X*dim+k] = v / length
	}
}

// hyperplanes gives each embedding a locality-sensitive signature: a bit for the side on which it lies of each of 64 planes.
//
//volley:kernel
func hyperplanes(it volley.Item, dim int, normals, vectors []float32, signatures []uint64) {
	vector := vectors[it.X*dim : (it.X+1)*dim]
	var signature uint64
	for plane := range 64 {
		var dot float32
		for k, v := range vector {
			dot += v * normals[plane*dim+k]
		}
		if dot > 0 {
			signature |= 1 << plane
		}
	}
	signatures[it.X] = signature
}

// mahalanobis is the distance from a query to each vector, given the inverse of their covariance matrix.
//
//volley:kernel
func mahalanobis(it volley.Item, dim int, inverse, query, vectors, distances []float32) {
	vector := vectors[it.X*dim : (it.X+1)*dim]
	var sum float32
	for i := range dim {
		var row float32
		for j := range dim {
			row += inverse[i*dim+j] * (vector[j] - query[j])
		}
		sum += (vector[i] - query[i]) * row
	}
	distances[it.X] = float32(math.Sqrt(float64(sum)))
}

const seriesLength = 32

// dtw is the distance from a query to each time series, under dynamic time warping.
//
//volley:kernel
func dtw(it volley.Item, query, series, distances []float32) {
	candidate := series[it.X*seriesLength : (it.X+1)*seriesLength]
	infinity := float32(math.Inf(1))
	var previous, current [seriesLength + 1]float32
	for j := 1; j <= seriesLength; j++ {
		previous[j] = infinity
	}
	for _, q := range query[:seriesLength] {
		current[0] = infinity
		for j, c := range candidate {
			current[j+1] = (q-c)*(q-c) + min(previous[j], previous[j+1], current[j])
		}
		previous = current
	}
	distances[it.X] = float32(math.Sqrt(float64(previous[seriesLength])))
}

const fingerprintWords = 32

// A fingerprint has a bit for each fragment that a molecule contains.
type fingerprint [fingerprintWords]uint64

// tanimoto is the similarity of each fingerprint to a query: the bits that both have, over the bits that either has.
//
//volley:kernel
func tanimoto(it volley.Item, query []uint64, library []fingerprint, scores []float32) {
	both, either := 0, 0
	for i, word := range library[it.X] {
		both += bits.OnesCount64(word & query[i])
		either += bits.OnesCount64(word | query[i])
	}
	scores[it.X] = float32(both) / float32(max(either, 1))
}

// sq8 is the squared distance from a query to each scalar-quantised vector. Each dimension has its own lowest value and step.
//
//volley:kernel
func sq8(it volley.Item, dim int, query, lows, steps []float32, codes []uint8, distances []float32) {
	var sum float32
	for d, code := range codes[it.X*dim : (it.X+1)*dim] {
		diff := query[d] - (lows[d] + steps[d]*float32(code))
		sum += diff * diff
	}
	distances[it.X] = sum
}

// A feature is a quantity whose values span Range, or a category, whose values are whole numbers.
type feature struct {
	Range       float32
	Categorical bool
}

// gower is Gower's distance from a query to each record: the mean difference over the features that both have.
// A missing value is NaN. With no feature in common, the distance is 1.
//
//volley:kernel
func gower(it volley.Item, dim int, features []feature, query, records, distances []float32) {
	record := records[it.X*dim : (it.X+1)*dim]
	var sum float32
	shared := 0
	for d, f := range features {
		diff := float64(record[d] - query[d])
		if math.IsNaN(diff) {
			continue
		}
		shared++
		if !f.Categorical {
			sum += float32(math.Abs(diff)) / f.Range
		} else if diff != 0 {
			sum++
		}
	}
	if shared == 0 {
		distances[it.X] = 1
		return
	}
	distances[it.X] = sum / float32(shared)
}

// earthMover is the earth mover's distance from a query to each histogram. All have the same total, and their bins are 1 apart.
//
//volley:kernel
func earthMover(it volley.Item, bins int, query, histograms, distances []float32) {
	histogram := histograms[it.X*bins : (it.X+1)*bins]
	var carried, work float32
	for b, mass := range histogram {
		carried += mass - query[b]
		work += float32(math.Abs(float64(carried)))
	}
	distances[it.X] = work
}
