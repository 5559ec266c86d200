// Package wire is the worker's side of its conversation with the Spark data source.
//
// The source starts one worker for each partition. They take turns, through two
// pipes and two mapped files: one holds a block of input, the other rows of output.
// A message is a kind byte; a count of rows, a count of mapped bytes and the length
// of a text, as big-endian int32s; and the text. The source sends a [Request], and
// from then on only answers:
//
//	N  put the next block in the input; one of no rows is the end
//	R  the output holds rows; there is no answer
//	S  answer once the output has been read, as N does too
//	G  gather this text from every task of a barrier stage
//	D  done; the text of the step "plan" is a [Plan]
//	F  failed, for this reason
//
// A block is laid out as a [Feed] says. Each row in it or in the output is an
// UnsafeRow after its size, an int32. All mapped data has the machine's byte order.
package wire

// Variable is set in a worker's environment, to the Version of the source that started it.
const (
	Variable = "VOLLEY_SPARK_PROTOCOL"
	Version  = "1"
)

// The steps of a job.
const (
	StepPlan    = "plan"
	StepRun     = "run"     // over the input
	StepCombine = "combine" // partial totals into fewer
	StepFinish  = "finish"  // partial totals into results
)

// A Job is what the user asked for.
type Job struct {
	Binary        string
	Options       map[string]string // with names in lower case
	Schema        string            // the input's, in Spark's JSON
	CaseSensitive bool
}

// A Request is a worker's task.
type Request struct {
	Job                Job
	Step               string
	Partition, Attempt int
	Wanted             []int // the fields of the plan's Output that each result row is to hold
	Input, Output      string
	GPUs               []string
	Host               string // in a barrier stage, how other executors reach this one
}

// A Plan tells the source how to run a job.
type Plan struct {
	Feed Feed `json:"feed"`
	// Output is the schema of what the worker makes, in Spark's JSON.
	Output string `json:"output"`
	// Order lists the result's columns, counting the input's and then the Output's.
	// If it has any of the input's, the worker makes one row for each that it is given.
	Order []int `json:"order"`
	// FanIn is 0 unless the job is a reduction. Then StepRun makes rows of two
	// binaries, a key and a total, and one task merges those of at most FanIn others.
	FanIn int `json:"fanIn"`
	// Keyed has the partial totals shuffled and sorted by key instead.
	Keyed bool `json:"keyed"`
	// Barrier runs all tasks at once: Tasks of them, or else one for each partition.
	Barrier bool   `json:"barrier"`
	Tasks   int    `json:"tasks"`
	Device  string `json:"device,omitempty"`
}

// A Feed is the layout of a block. First comes a byte for each row, which the
// source sets if any of the Columns is null there and the worker clears. Each of
// the Columns is a packed array. Then, from Start, come the rows, each as one
// UnsafeRow for each of the Sections.
type Feed struct {
	Rows     int     `json:"rows"`  // a block has at most so many
	Bytes    int     `json:"bytes"` // and ends once its rows are so large
	Columns  []int   `json:"columns"`
	Offsets  []int   `json:"offsets"`
	Sections [][]int `json:"sections"`
	Start    int     `json:"start"`
}
