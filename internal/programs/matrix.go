package programs

// A Matrix holds its rows one after another.
type Matrix[T any] struct {
	Rows, Cols int
	Data       []T
}

// NewMatrix returns a matrix of zeros.
func NewMatrix[T any](rows, cols int) Matrix[T] {
	return Matrix[T]{rows, cols, make([]T, rows*cols)}
}

// At returns the element in row i and column j.
func (m Matrix[T]) At(i, j int) T { return m.Data[i*m.Cols+j] }

// Set replaces the element in row i and column j.
func (m Matrix[T]) Set(i, j int, v T) { m.Data[i*m.Cols+j] = v }

// Row returns row i, which shares the matrix's memory.
func (m Matrix[T]) Row(i int) []T { return m.Data[i*m.Cols : (i+1)*m.Cols] }
