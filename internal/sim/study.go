package sim

import (
	"math"
	"math/rand/v2"

	"github.com/volley-hpc/volley/internal/wide"
)

// A Method is a way to broadcast from node 0, given estimates of the links.
type Method struct {
	Name string
	Plan func(estimate wide.Costs, bytes int) *wide.Plan
}

// studyChunk is the chunk size of the pipelined methods.
const studyChunk = 256 << 10

// The methods that send a message whole, and those that send it in chunks.
var (
	Binomial = Method{"binomial", whole(wide.Binomial)}
	FEF      = Method{"FEF", whole(wide.FEF)}
	ECEF     = Method{"ECEF", whole(wide.ECEF)}
	TTCC     = Method{"TTCC", func(c wide.Costs, bytes int) *wide.Plan { return wide.TTCC(c, 0, bytes, bytes) }}

	PipelinedECEF = Method{"pipelined ECEF", pipelined(wide.ECEF)}
	LoadTree      = Method{"load tree", pipelined(wide.LoadTree(studyChunk))}
	ChunkedTTCC   = Method{"chunked TTCC", func(c wide.Costs, bytes int) *wide.Plan { return wide.TTCC(c, 0, bytes, studyChunk) }}
)

func whole(planner wide.Planner) func(wide.Costs, int) *wide.Plan {
	return func(c wide.Costs, bytes int) *wide.Plan { return wide.Single(planner, c, 0, bytes, bytes) }
}

func pipelined(planner wide.Planner) func(wide.Costs, int) *wide.Plan {
	return func(c wide.Costs, bytes int) *wide.Plan { return wide.Single(planner, c, 0, bytes, studyChunk) }
}

// A Condition is how the estimates differ from the truth.
type Condition struct {
	Sigma float64 // the deviation of each estimate's relative error
	Stall bool    // one pair in twenty runs twenty times slower than estimated
}

// apply returns the truth and the estimates under the condition.
func (c Condition) apply(links wide.Costs, random *rand.Rand) (truth, estimate wide.Costs) {
	truth, estimate = links, Misjudge(links, c.Sigma, random)
	if c.Stall {
		truth = Stall(links, 0.05, 20, random)
	}
	return truth, estimate
}

// A Study is a set of seeded random meshes, and a message to broadcast on each.
type Study struct {
	Nodes, Networks, Bytes int
	Seed                   uint64
}

// An Outcome is a mean over the networks of a study.
type Outcome struct {
	Time  float64
	Extra float64 // bytes sent beyond one copy for each node, as a fraction of those
}

// Run times a method. Every method and condition meets the same networks and the same draws.
func (s Study) Run(method Method, condition Condition) Outcome {
	return s.mean(condition, func(truth, estimate wide.Costs, _ *rand.Rand) Result {
		return Broadcast(Mesh(truth), nil, method.Plan(estimate, s.Bytes), wide.Prompt)
	})
}

// Replan times a method after some earlier broadcasts, whose transfers were timed
// with an error of a tenth and fed to the forecasters.
func (s Study) Replan(method Method, condition Condition, earlier int) Outcome {
	return s.mean(condition, func(truth, estimate wide.Costs, random *rand.Rand) Result {
		outlook := wide.NewOutlook(estimate)
		for range earlier {
			timed := Misjudge(truth, 0.1, random)
			for _, e := range method.Plan(outlook.Costs(), s.Bytes).Trees[wide.First] {
				outlook.Observe(0, wide.Edge{From: e.From, To: e.To, Link: timed[e.From][e.To]})
			}
		}
		return Broadcast(Mesh(truth), nil, method.Plan(outlook.Costs(), s.Bytes), wide.Prompt)
	})
}

func (s Study) mean(condition Condition, play func(truth, estimate wide.Costs, random *rand.Rand) Result) Outcome {
	var time, bytes float64
	for i := range s.Networks {
		random := rand.New(rand.NewPCG(s.Seed, uint64(i)))
		truth, estimate := condition.apply(RandomMesh(s.Nodes, random), random)
		result := play(truth, estimate, random)
		time += result.Time()
		bytes += result.Bytes
	}
	n := float64(s.Networks)
	return Outcome{time / n, bytes/n/float64(s.Bytes)/float64(s.Nodes-1) - 1}
}

// RandomGrid returns a grid with its ranks in random order, rank 0 in site 0, and estimates of its links.
// Each pair of sites has a link of 5 to 40 ms and 5 to 50 MB/s, and each site an uplink of 50 MB/s.
func RandomGrid(sites, hostsPerSite, ranksPerHost int, condition Condition, random *rand.Rand) (*Grid, wide.Costs) {
	g := NewGrid(sites, hostsPerSite, ranksPerHost, wide.Link{PerByte: 1 / 50e6})
	(&Grid{Host: g.Host[1:], Site: g.Site[1:]}).Shuffle(random)
	links := symmetric(sites, func(_, _ int) wide.Link {
		return wide.Link{Latency: 5e-3 * math.Pow(8, random.Float64()), PerByte: 1 / (5e6 * math.Pow(10, random.Float64()))}
	})
	truth, estimate := condition.apply(links, random)
	g.Between = truth
	return g, estimate
}
