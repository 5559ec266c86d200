package volley_test

import (
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
)

func TestEveryDeviceOpensByItsName(t *testing.T) {
	devices := volley.Devices()
	if len(devices) == 0 || devices[len(devices)-1].Name() != "go" {
		t.Fatalf("devices %v", devices)
	}
	for _, listed := range devices {
		if opened, err := volley.Open(listed.Name()); err != nil || opened != listed {
			t.Errorf("Open(%q) = %v, %v", listed.Name(), opened, err)
		}
	}
	for _, selector := range []string{"", "auto", "cpu"} {
		if opened, err := volley.Open(selector); err != nil || opened != devices[0] {
			t.Errorf("Open(%q) = %v, %v, want %v", selector, opened, err, devices[0])
		}
	}
}

func TestAMissingDeviceIsAnErrorThatListsTheOthers(t *testing.T) {
	for _, selector := range []string{"gpu", "opencl:1", "cpu:altivec", "cpu:go", "go:1", "CPU", "%s"} {
		d, err := volley.Open(selector)
		if d != nil || err == nil || !strings.Contains(err.Error(), `"`+selector+`"`) || !strings.Contains(err.Error(), " go") {
			t.Errorf("Open(%q) = %v, %v", selector, d, err)
		}
	}
}

func TestBadThreadCounts(t *testing.T) {
	for _, value := range []string{"0", "-1", "two", "1.5", "99999999999999999999"} {
		t.Setenv("VOLLEY_THREADS", value)
		if _, err := volley.Open("go"); err == nil || !strings.Contains(err.Error(), `VOLLEY_THREADS is "`+value) {
			t.Errorf("VOLLEY_THREADS=%s: %v", value, err)
		}
	}
}
