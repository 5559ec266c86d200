// Package emitted holds kernels, each under what its compiled forms must and must
// not hold: "STAGE has PATTERN" or "STAGE lacks PATTERN".
package emitted
