package worker

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/volley-hpc/volley/internal/spark/row"
)

// options are those of a job that have not been used yet.
type options struct {
	unused  map[string]string
	known   []string
	missing []string // of those that are required
}

var fixedOptions = []string{"input", "binary", "kernel", "function"}

func (o *options) take(name string) (text string, given bool) {
	name = strings.ToLower(name)
	text, given = o.unused[name]
	delete(o.unused, name)
	if !slices.Contains(o.known, name) {
		o.known = append(o.known, name)
	}
	return text, given
}

// setting takes one of Volley's own options. Parameters are taken first, so a
// setting whose name is theirs can still be given as volley.NAME.
func (o *options) setting(name string) (text string, given bool) {
	if text, given = o.unused["volley."+name]; given {
		delete(o.unused, "volley."+name)
		return text, true
	}
	return o.take(name)
}

// count takes a setting that is a positive number, or else returns 0.
func (o *options) count(name string, limit int) (int, error) {
	text, given := o.setting(name)
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if given && (err != nil || n < 1 || n > limit) {
		return 0, fmt.Errorf("the option %s is %q, which is not a number from 1 to %d", name, text, limit)
	}
	return n, nil
}

// check objects to an option that nothing has used, or that is missing.
func (o *options) check() error {
	switch known := strings.Join(o.known, ", "); {
	case len(o.unused) > 0:
		return fmt.Errorf("unknown option %s; the options are %s", slices.Min(slices.Collect(maps.Keys(o.unused))), known)
	case len(o.missing) > 0:
		return fmt.Errorf("the option %s is missing; each parameter that is not a slice needs one", o.missing[0])
	}
	return nil
}

// parameter sets a value from the option that has its name, or a struct from
// options such as name.field. It returns the names that were not given.
func (o *options) parameter(name string, t reflect.Type, dst unsafe.Pointer) (missing []string, err error) {
	if row.IsRecord(t) {
		for _, m := range row.Members(t) {
			more, err := o.parameter(strings.TrimPrefix(name+"."+m.Name, "."), m.Type, unsafe.Add(dst, m.Offset))
			if missing = append(missing, more...); err != nil {
				return nil, err
			}
		}
		return missing, nil
	}
	if lower := strings.ToLower(name); slices.Contains(fixedOptions, lower) || slices.Contains(o.known, lower) {
		return nil, fmt.Errorf("%s cannot be given, because another option is named %s; rename it", name, lower)
	}
	text, given := o.take(name)
	if !given {
		return []string{name}, nil
	}
	if err := parse(text, row.At(t, dst)); err != nil {
		return nil, fmt.Errorf("the option %s is %q, which is not a valid %s: %w", name, text, t, err)
	}
	return nil, nil
}

func parse(text string, dst reflect.Value) error {
	t := dst.Type()
	if t.Kind() == reflect.String {
		dst.SetString(text)
		return nil
	}
	text = strings.TrimSpace(text)
	var value any
	var err error
	switch kind := row.Declared(t); {
	case t == reflect.TypeFor[time.Duration]():
		value, err = time.ParseDuration(text)
	case t == reflect.TypeFor[time.Time]():
		value, err = parseTime(text)
	case kind == row.Date:
		var day time.Time
		day, err = time.Parse(time.DateOnly, text)
		value = day.Unix() / (24 * 60 * 60)
	case kind == row.Timestamp || kind == row.LocalTimestamp:
		var instant time.Time
		instant, err = parseTime(text)
		value = instant.UnixMicro()
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return parseList(text, dst)
	default:
		value, err = parseNumber(text, dst)
	}
	if syntax, ok := errors.AsType[*strconv.NumError](err); ok {
		return syntax.Err
	}
	if err == nil {
		dst.Set(reflect.ValueOf(value).Convert(t))
	}
	return err
}

func parseNumber(text string, dst reflect.Value) (any, error) {
	switch t := dst.Type(); {
	case t.Kind() == reflect.Bool:
		return strconv.ParseBool(text)
	case dst.CanInt():
		return strconv.ParseInt(text, 10, t.Bits())
	case dst.CanUint():
		return strconv.ParseUint(text, 10, t.Bits())
	case dst.CanFloat():
		return strconv.ParseFloat(text, t.Bits())
	case dst.CanComplex():
		return strconv.ParseComplex(text, t.Bits())
	}
	return nil, errors.New("an option cannot have that type")
}

// parseTime takes a time with no zone to be in UTC.
func parseTime(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Parse(time.RFC3339, text)
}

func parseList(text string, dst reflect.Value) error {
	var parts []string
	if text != "" {
		parts = strings.Split(text, ",")
	}
	if dst.Kind() == reflect.Slice {
		dst.Set(reflect.MakeSlice(dst.Type(), len(parts), len(parts)))
	}
	if len(parts) != dst.Len() {
		return fmt.Errorf("it needs %d values between commas", dst.Len())
	}
	for i, part := range parts {
		if err := parse(strings.TrimSpace(part), dst.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// splitNames cuts a list of column names at the commas that are not between backticks.
func splitNames(list string) ([]string, error) {
	var names []string
	start, quoted := 0, false
	for i, c := range list + "," {
		if quoted = quoted != (c == '`'); c != ',' || quoted {
			continue
		}
		name := strings.TrimSpace(list[start:i])
		if len(name) >= 2 && name[0] == '`' && name[len(name)-1] == '`' {
			name = strings.ReplaceAll(name[1:len(name)-1], "``", "`")
		}
		names, start = append(names, name), i+1
	}
	if quoted || slices.Contains(names, "") {
		return nil, fmt.Errorf("%q is not a list of column names", list)
	}
	return names, nil
}
