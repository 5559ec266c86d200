//go:build !unix

package devtest

import "testing"

// SignalsReachGo skips t, as there are no signals here.
func SignalsReachGo(t *testing.T) { t.Skip("only Unix has signal handlers") }
