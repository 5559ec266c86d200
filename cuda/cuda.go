// Package cuda makes NVIDIA's GPUs available to Volley. Import it for its effect:
//
//	import _ "github.com/volley-hpc/volley/cuda"
//
// It needs no cgo and no toolkit to build. At run time it needs NVIDIA's driver, and either
// NVRTC or the binaries that "volley build" makes. Without those there is no device, and the
// program still runs. Nothing is loaded until a device is asked for.
//
// The selectors are "cuda", "cuda:1" for a device by CUDA's number, and "cuda:a100" by part of its name.
package cuda

import (
	"io/fs"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/accel"
	"github.com/volley-hpc/volley/internal/cu"
	"github.com/volley-hpc/volley/internal/devbinary"
)

func init() { driver.Register(accel.NewDriver(cu.API)) }

// UseBinaries makes devices look in files, such as an embed.FS, for what "volley build" wrote,
// as they do in the directories of VOLLEY_BINARIES. Call it before any device is used.
func UseBinaries(files fs.FS) { devbinary.Add(files) }
