package ocl

import (
	"testing"

	"github.com/volley-hpc/volley/internal/devtest"
)

var noLoader = devtest.Env("VOLLEY_OPENCL_LIBRARY=/nonexistent/libOpenCL.so")

func suite(t *testing.T) { devtest.Suite(t, devtest.Must(API.Find(""))) }

func TestPoCL(t *testing.T)              { devtest.InChild(t, suite, devtest.PoCL) }
func TestPoCLWithoutLoader(t *testing.T) { devtest.InChild(t, suite, devtest.PoCL, noLoader) }
func TestOclgrind(t *testing.T)          { devtest.InChild(t, suite, devtest.Oclgrind) }
func TestIntel(t *testing.T)             { devtest.InChild(t, suite, devtest.Intel) }
func TestFPGAEmulator(t *testing.T)      { devtest.InChild(t, suite, devtest.FPGAEmulator) }
