package cu

import (
	"testing"

	"github.com/volley-hpc/volley/internal/devtest"
)

func suite(t *testing.T) { devtest.Suite(t, devtest.Must(API.Find(""))) }

func TestStandIn(t *testing.T) { devtest.InChild(t, suite, devtest.CUDAStandIn) }
