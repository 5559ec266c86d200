// Package jar holds the Spark data source, which feeds blocks of rows to a Go
// worker. After a change to src, rebuild it with a JDK 17 and Spark 4.1:
//
//	go test ./internal/spark/jar -update
package jar

import _ "embed"

// Bytes is the jar file.
//
//go:embed volley.jar
var Bytes []byte
