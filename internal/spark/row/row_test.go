package row

import (
	"encoding/hex"
	"encoding/json"
	"math/big"
	"math/rand"
	"reflect"
	"strings"
	"testing"
	"testing/quick"
	"unsafe"
)

func encode[T any](t *testing.T, value T) (data []byte, sparkType *Type) {
	sparkType, err := TypeOf(reflect.TypeFor[T]())
	if err != nil {
		t.Fatal(err)
	}
	var w Writer
	NewEncoder(reflect.TypeFor[T](), sparkType)(&w, w.BeginRow(1), 0, unsafe.Pointer(&value))
	return w.Buffer, sparkType
}

func decode[T any](data []byte, sparkType *Type) (value T, err error) {
	binding, err := Schema{Fields: []Field{NewField("c", sparkType)}}.Bind(reflect.TypeFor[struct{ c T }]())
	if err == nil {
		err = binding.Decode(data, unsafe.Pointer(&value))
	}
	return value, err
}

func TestValuesAndTypesSurviveARoundTrip(t *testing.T) {
	type all struct {
		A bool
		B []int8
		C [3]uint16
		D []*uint64
		E map[string][]float32
		F []struct {
			G *string
			H complex128
			I []byte
		}
		J [70]*int
	}
	roundTrips := func(want all) bool {
		data, sparkType := encode(t, want)
		text, err := json.Marshal(sparkType)
		var parsed Type
		if err != nil || json.Unmarshal(text, &parsed) != nil || parsed.String() != sparkType.String() {
			t.Fatalf("%s became %s: %v", sparkType, &parsed, err)
		}
		got, err := decode[all](data, &parsed)
		return err == nil && reflect.DeepEqual(got, want) && len(data)%8 == 0
	}
	if err := quick.Check(roundTrips, &quick.Config{Rand: rand.New(rand.NewSource(1)), MaxCount: 50}); err != nil {
		t.Error(err)
	}
}

func TestTheLayoutOfAnArray(t *testing.T) {
	want := strings.Join([]string{
		"0000000000000000", "1800000010000000", // no nulls; 24 bytes at 16
		"0200000000000000", "0100000000000000", "0000feff00000000", // two elements; the first is null; the second is -2
	}, "")
	if got, _ := encode(t, []*int16{nil, new(int16(-2))}); hex.EncodeToString(got) != want {
		t.Errorf("got %x, want %s", got, want)
	}
}

func TestDecimalsHaveJavasBytes(t *testing.T) {
	large := &Type{Kind: Decimal, Precision: 38, Scale: 2}
	for unscaled, want := range map[int64][2]string{0: {"00", "0.00"}, 127: {"7f", "1.27"}, 128: {"0080", "1.28"}, -128: {"80", "-1.28"}, -129: {"ff7f", "-1.29"}} {
		var w Writer
		w.SetDecimal(w.BeginRow(1), 0, large, big.NewInt(unscaled))
		text, err := decode[string](w.Buffer, large)
		if got := [2]string{hex.EncodeToString(Of(w.Buffer, 1).Bytes(0)), text}; got != want || err != nil {
			t.Errorf("%d: got %v, %v; want %v", unscaled, got, err, want)
		}
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	second := func(_ any, err error) error { return err }
	type list struct{ Next *list }
	for want, err := range map[string]error{
		"BIGINT does not fit int32":             second(decode[int32](encode(t, int64(1)))),
		"DOUBLE does not fit float32":           second(decode[float32](encode(t, 1.0))),
		"-1 does not fit uint":                  second(decode[uint](encode(t, int8(-1)))),
		"9223372036854775808 does not fit":      second(decode[int64](encode(t, uint64(1<<63)))),
		"an array of 1 does not fit [2]int32":   second(decode[[2]int32](encode(t, []int32{1}))),
		"element 1: a null does not fit int32":  second(decode[[]int32](encode(t, []*int32{new(int32(1)), nil}))),
		"no column is named b":                  second(decode[struct{ b int }](encode(t, struct{ a int }{}))),
		"contains itself":                       second(TypeOf(reflect.TypeFor[list]())),
		"field c: Spark has no type for func()": second(TypeOf(reflect.TypeFor[struct{ c func() }]())),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSparksSchemas(t *testing.T) {
	const text = `{"type":"struct","fields":[
		{"name":"a","type":"varchar(3)","nullable":true,"metadata":{"__COLLATIONS":{"a":"spark.UTF8_LCASE"}}},
		{"name":"b","type":{"type":"udt","sqlType":{"type":"array","elementType":"decimal(9,2)","containsNull":false}}},
		{"name":"c","type":"interval hour to minute"}, {"name":"d","type":"variant"}]}`
	const want = "STRUCT<a: STRING, b: ARRAY<DECIMAL(9,2)>, c: INTERVAL DAY TO SECOND, d: VARIANT>"
	var got Type
	if err := json.Unmarshal([]byte(text), &got); err != nil || got.String() != want || !got.Fields[0].Collated() || got.Fields[1].Collated() {
		t.Errorf("got %s, %v; want %s, with only a collated", &got, err, want)
	}
}
