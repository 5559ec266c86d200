// Package spark runs kernels and Go functions inside Apache Spark. One program is
// both the driver, which speaks Spark Connect, and the executors' worker:
//
//	func main() { spark.Main(run) }
//
// Every kernel in the program is then a data source:
//
//	CREATE TEMP VIEW priced USING volley OPTIONS (input 'quotes', binary 'pricer', kernel 'price', rate '0.02')
//
// Its slices are columns, matched by name; those that it writes are new columns; its
// other parameters are options; and if it reduces, it gives one row. Work that needs
// strings, arrays, row numbers or code around a launch is a registered [Function].
// PySpark and Scala need only the program and the file that "volley spark jar" writes.
//
// # Rows as Go values
//
// A struct takes the columns that its fields name, exported or not; a tag such as
// `spark:"unit price"` gives another name. A map[string]any takes all of them, and any other
// type the only one. A value may be a bool, a number, a string, a []byte, a time.Time,
// a time.Duration, or a slice, array, map or struct of those. A pointer is nil for a null.
//
// docs/spark.md has the details.
package spark
