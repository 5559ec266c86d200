// Package jobtest holds the tests of jobs whose ranks are processes. The test binary is the ranks' program too.
package jobtest
