package frontend

import (
	"go/token"
	"reflect"
	"strings"
	"testing"
)

// FuzzParseDirective checks that whatever is accepted holds only identifiers,
// which go into generated code, and survives being written out again.
func FuzzParseDirective(f *testing.F) {
	for _, seed := range []string{
		"kernel", "", " kernel", "kernel\treduce=sum  along=X // why", "kernel types=float32,größe reduce=join",
		"kernel types=a,,b", "kernel reduce=func", "kernel reduce=a=b", "kernel =", "kernel group=", "kernel group=0", "kernel group=8x", "kernel group=-8", "kernel group=+8", "kernel group=1x1x1x1",
		"kernel group=64x65", "kernel group=99999999999999999999", "kernel group=8X8", "kernel//",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parseDirective(directivePrefix + text)
		if err != nil {
			return
		}
		written, names := kernelDirective, d.types
		if d.reduce != "" {
			written, names = written+" reduce="+d.reduce, append([]string{d.reduce}, names...)
		}
		if d.alongX {
			written += " along=X"
		}
		if d.types != nil {
			written += " types=" + strings.Join(d.types, ",")
		}
		for _, name := range names {
			if !token.IsIdentifier(name) {
				t.Errorf("accepted %q as a name", name)
			}
		}
		if again, err := parseDirective(written); err != nil || !reflect.DeepEqual(again, d) {
			t.Errorf("%q gave %+v, but %q gave %+v, %v", text, d, written, again, err)
		}
	})
}
