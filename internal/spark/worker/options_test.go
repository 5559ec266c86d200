package worker

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"
)

func TestOptionsSetEveryKindOfValue(t *testing.T) {
	type values struct {
		On     bool
		Count  uint8
		Phase  complex64
		Name   string
		Wait   time.Duration
		Since  time.Time
		Limits struct{ Range [2]float64 }
		Tags   []string
		Device int
		Kept   int
	}
	o := options{unused: map[string]string{
		"on": "TRUE", "count": " 010 ", "phase": "1-2i", "name": " a,b ", "wait": "1m", "since": "2020-01-02 03:04:05",
		"limits.range": "-1.5, 1e3", "tags": "x, y", "device": "3", "volley.device": "go",
	}}
	got := values{Kept: 7}
	want := values{true, 10, 1 - 2i, " a,b ", time.Minute, time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC), got.Limits, []string{"x", "y"}, 3, 7}
	want.Limits.Range = [2]float64{-1.5, 1000}
	missing, err := o.parameter("", reflect.TypeOf(got), unsafe.Pointer(&got))
	if err != nil || !reflect.DeepEqual(got, want) || !slices.Equal(missing, []string{"Kept"}) {
		t.Errorf("got %+v without %v, %v; want %+v", got, missing, err, want)
	}
	if device, _ := o.setting("device"); device != "go" || o.check() != nil {
		t.Errorf("the device is %q, and what is left gives %v", device, o.check())
	}
}

func FuzzColumnLists(f *testing.F) {
	f.Add("a", "b,`c` ")
	f.Add("`", ",")
	f.Fuzz(func(t *testing.T, a, b string) {
		_, _ = splitNames(a) // must not panic
		quote := func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
		if got, err := splitNames(quote(a) + " , " + quote(b)); a != "" && b != "" && !slices.Equal(got, []string{a, b}) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
