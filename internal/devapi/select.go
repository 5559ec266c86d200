// Package devapi holds what the bindings of OpenCL and CUDA have in common.
package devapi

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devlock"
)

// A Device is an accelerator that processes can agree on.
type Device interface {
	driver.Accelerator
	// Identity is the same in every process of the host, whichever devices each can see.
	Identity() string
}

// A described device is one that can be chosen, though it may not be here.
type described interface {
	Info() *driver.AcceleratorInfo
}

// Match returns the devices that which names, at least one. It is a number, a kind, or part
// of a name, a vendor's or a platform's. An empty which names them all.
func Match[D described](api string, devices []D, which string) ([]D, error) {
	matches := matching(devices, which)
	if len(matches) == 0 {
		return nil, fmt.Errorf("no device %q; the machine has %s", strings.TrimSuffix(api+":"+which, ":"), cmp.Or(describe(devices), "none"))
	}
	return matches, nil
}

// Select takes the first usable device of those that match, unless others are like it and
// fewer processes use them.
func Select[D Device](api string, devices []D, which string) (none D, err error) {
	matches, err := Match(api, devices, which)
	if err != nil {
		return none, err
	}
	usable := slices.DeleteFunc(slices.Clone(matches), func(d D) bool { return d.Info().Unusable != "" })
	if len(usable) == 0 {
		info := matches[0].Info()
		return none, fmt.Errorf("%s (%s) is unusable: %s", info.Selector, info.Name, info.Unusable)
	}
	equals := like(usable, usable[0])
	if len(like(devices, usable[0])) == 1 {
		return equals[0], nil
	}
	identities := make([]string, len(equals))
	for i, d := range equals {
		identities[i] = d.Identity()
	}
	return equals[devlock.Choose(identities...)], nil
}

func matching[D described](devices []D, which string) []D {
	if n, err := strconv.Atoi(which); err == nil {
		if n < 0 || n >= len(devices) {
			return nil
		}
		return devices[n : n+1]
	}
	which = strings.ToLower(which)
	return slices.DeleteFunc(slices.Clone(devices), func(d D) bool {
		info := d.Info()
		switch kind := driver.Kind(which); kind {
		case driver.KindGPU, driver.KindAccelerator, driver.KindCPU:
			return info.Kind != kind
		}
		return !strings.Contains(names(devices, info, which), which)
	})
}

// names returns what which is compared with. A platform's name comes first, so that
// "intel" is Intel's runtime, where there is one, and not another that runs on Intel's CPU.
func names[D described](devices []D, info *driver.AcceleratorInfo, which string) string {
	ofPlatform := func(d D) bool { return strings.Contains(strings.ToLower(d.Info().Platform), which) }
	if slices.ContainsFunc(devices, ofPlatform) {
		return strings.ToLower(info.Platform)
	}
	return strings.ToLower(info.Name + "\n" + info.Vendor + "\n" + info.Version)
}

func like[D Device](devices []D, model D) []D {
	return slices.DeleteFunc(slices.Clone(devices), func(d D) bool {
		return d.Info().Platform != model.Info().Platform || d.Info().Name != model.Info().Name
	})
}

func describe[D described](devices []D) string {
	var list []string
	for _, d := range devices {
		list = append(list, fmt.Sprintf("%s (%s)", d.Info().Selector, d.Info().Name))
	}
	return strings.Join(list, ", ")
}

// Accelerators converts a list.
func Accelerators[D Device](devices []D) []driver.Accelerator {
	var list []driver.Accelerator
	for _, d := range devices {
		list = append(list, d)
	}
	return list
}

// Exclusive says whether processes take turns on a device. VOLLEY_EXCLUSIVE overrides
// what the device's nature suggests.
func Exclusive(byNature bool) bool {
	if forced, err := strconv.ParseBool(os.Getenv("VOLLEY_EXCLUSIVE")); err == nil {
		return forced
	}
	return byNature
}

const longWait = 30 * time.Second

// TakeTurn waits for an exclusive device. The turn is nil for any other.
func TakeTurn(ctx context.Context, d Device) (*devlock.Turn, error) {
	info := d.Info()
	switch {
	case info.Unusable != "":
		return nil, fmt.Errorf("%s is unusable: %s", info.Selector, info.Unusable)
	case !info.Exclusive:
		return nil, nil
	}
	notice := time.AfterFunc(longWait, func() {
		log.Printf("volley: waiting for another process to leave %s, which serves one at a time", info.Selector)
	})
	defer notice.Stop()
	turn, err := devlock.Wait(ctx, d.Identity())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", info.Selector, err)
	}
	return turn, nil
}
