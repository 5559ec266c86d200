// .ci/checks/cluster lays this file over other packages of tests, which then run on rank 0 of a job.
package PACKAGE

import (
	"context"
	"errors"
	"testing"

	"github.com/volley-hpc/volley/cluster"
)

func TestMain(m *testing.M) {
	cluster.Main(func(context.Context) error {
		if m.Run() != 0 {
			return errors.New("a test failed")
		}
		return nil
	})
}
