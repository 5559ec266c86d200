package ocl

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devbinary"
	"github.com/volley-hpc/volley/internal/devtest"
)

func TestNoDriverIsNoDevice(t *testing.T) {
	none := func(t *testing.T) []string { return devtest.Drivers(t) }
	for name, loader := range map[string]devtest.Setup{"Loader": devtest.Env(), "NoLoader": noLoader} {
		t.Run(name, func(t *testing.T) {
			devtest.InChild(t, func(t *testing.T) {
				devices, listErr := API.Accelerators()
				if len(devices) > 0 {
					t.Skip("this system's OpenCL does not let its devices be hidden")
				}
				_, findErr := API.Find("")
				devtest.WantError(t, listErr, "no OpenCL device")
				devtest.WantError(t, findErr, "no OpenCL device")
			}, none, loader)
		})
	}
}

func TestABrokenDriverIsNamedAndHidesNoOther(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		devtest.WantError(t, errors.Join(Problems()...), "0.icd", "libgone.so", "1.icd", "clGetExtensionFunctionAddress")
		devtest.NewRig(t, devtest.Must(API.Find("pocl"))).Works(t)
	}, func(t *testing.T) []string {
		return devtest.Drivers(t, "libgone.so", "libm.so.6", "\ufeff"+devtest.PoCLLibrary(t)+"\r")
	})
}

func TestADriverNeedsNoFile(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		devtest.NewRig(t, devtest.Must(API.Find("0"))).Works(t)
	}, func(t *testing.T) []string {
		return append(devtest.Drivers(t), "OCL_ICD_FILENAMES="+devtest.PoCLLibrary(t))
	})
}

func TestTwoPlatforms(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		var platforms []string
		for _, a := range devtest.Must(API.Accelerators()) {
			platforms = append(platforms, a.Info().Platform)
			if devtest.Must(API.Find(strings.TrimPrefix(a.Info().Selector, "opencl:"))) != a {
				t.Errorf("%s opens another device", a.Info().Selector)
			}
			devtest.NewRig(t, a).Works(t)
		}
		devtest.Equal(t, platforms, []string{"Portable Computing Language", "Oclgrind"})
	}, func(t *testing.T) []string {
		return devtest.Drivers(t, devtest.OclgrindLibrary(t), devtest.PoCLLibrary(t))
	})
}

func TestSubDevices(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		for _, which := range []string{"0@0/2", "0@1/2"} {
			part := devtest.Must(API.Find(which))
			if info := part.Info(); info.ComputeUnits != 2 || info.Selector != "opencl:"+which || devtest.Must(API.Find(which)) != part {
				t.Errorf("%s is %+v", which, info)
			}
			devtest.NewRig(t, part).Works(t)
		}
		for which, want := range map[string]string{"0@2/2": "no part", "0@a/b": "no part", "@0/5": "cannot be divided in 5", "7@0/2": "no device"} {
			_, err := API.Find(which)
			devtest.WantError(t, err, want)
		}
	}, devtest.PoCL, devtest.Env("POCL_MAX_PTHREAD_COUNT=4"))
}

func TestASecondProcessTakesTheOtherDevice(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		want := "opencl:0"
		if os.Getenv("SECOND") != "" {
			want = "opencl:1"
		}
		if got := devtest.Must(API.Find("")).Info().Selector; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if want == "opencl:0" {
			devtest.Run(t, "SECOND=1")
		}
	}, devtest.TwoPoCLDevices)
}

func TestWaitingWithoutTheDriversHelp(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		d := devtest.Must(API.Find("")).(*device)
		d.spins, d.info.Kind, d.info.SharesHostMemory = true, driver.KindGPU, false // as NVIDIA's devices are
		devtest.Suite(t, d)
	}, devtest.PoCL, devtest.Env("POCL_MAX_PTHREAD_COUNT=2"))
}

func TestMemoryIsCounted(t *testing.T) {
	devtest.InChild(t, func(t *testing.T) {
		r := devtest.NewRig(t, devtest.Must(API.Find("")))
		r.Info.Memory = 1000
		first := devtest.Must(r.Alloc(600))
		_, err := r.Alloc(600)
		devtest.WantError(t, err, "opencl:0 is out of memory", "600")
		first.Free()
		devtest.Must(r.Alloc(600))
	}, devtest.PoCL)
}

// compiles opens a session, runs the suite's program, and reports whether that was compiled.
func compiles(t *testing.T, a driver.Accelerator) (compiled bool) {
	s := devtest.Must(a.Open(t.Context())).(*session)
	defer func() { devtest.Check(s.Close()) }()
	s.Compile = func(source driver.Source) (devbinary.Program, error) {
		compiled = true
		return s.compile(source)
	}
	(&devtest.Rig{Session: s, Stream: devtest.Must(s.NewStream()), Program: devtest.Must(s.Build(devtest.Source))}).Works(t)
	return compiled
}

func TestBinariesAreCached(t *testing.T) {
	for name, setup := range map[string]devtest.Setup{"PoCL": devtest.PoCL, "Intel": devtest.Intel, "FPGAEmulator": devtest.FPGAEmulator} {
		t.Run(name, func(t *testing.T) {
			devtest.InChild(t, func(t *testing.T) {
				a := devtest.Must(API.Find(""))
				got := []bool{compiles(t, a), compiles(t, a)}
				for _, entry := range devtest.Must(filepath.Glob(filepath.Join(os.Getenv("VOLLEY_CACHE"), "*.program"))) {
					devtest.Check(os.Truncate(entry, 500))
				}
				devtest.Equal(t, append(got, compiles(t, a), compiles(t, a)), []bool{true, false, true, false})
			}, setup)
		})
	}
}

// The simulator exits as if all were well, so this shows that other tests would hear of a fault.
func TestOclgrindFindsPlantedFaults(t *testing.T) {
	if !devtest.IsChild(t) {
		env, findings := devtest.WatchedOclgrind(t)
		devtest.Run(t, env...)
		devtest.WantError(t, errors.New(findings()), "Invalid write", "data race", "divergence")
		return
	}
	r := devtest.NewRig(t, devtest.Must(API.Find("")))
	r.Program = devtest.Must(r.Build(driver.Source{Text: devtest.Dialects + `
		KERNEL overrun(GLOBAL int *x) { x[ID(0, x) + 1] = 1; }
		KERNEL race(GLOBAL int *x) { x[0] = ID(0, x); }
		KERNEL diverge(GLOBAL int *x) { if (LOCAL_X > 0) return; BARRIER; x[0] = 1; }`}))
	for _, kernel := range []string{"overrun", "race", "diverge"} {
		r.Start(kernel, 4, driver.Arg{Memory: devtest.Must(r.Alloc(16))})
		devtest.Check(r.Stream.Wait())
	}
}
