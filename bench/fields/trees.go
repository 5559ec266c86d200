package fields

import "github.com/volley-hpc/volley"

// A node is a leaf if its Feature is negative. Value is then its score, and otherwise its threshold.
type node struct {
	Feature     int32
	Value       float32
	Left, Right int32
}

// forest scores each row with gradient-boosted decision trees.
//
//volley:kernel
func forest(it volley.Item, features, trees int, roots []int32, nodes []node, rows, scores []float32) {
	row := rows[it.X*features : (it.X+1)*features]
	var score float32
	for _, root := range roots[:trees] {
		n := nodes[root]
		for n.Feature >= 0 {
			if row[n.Feature] < n.Value {
				n = nodes[n.Left]
			} else {
				n = nodes[n.Right]
			}
		}
		score += n.Value
	}
	scores[it.X] = score
}
