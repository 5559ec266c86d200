package connect

import (
	"database/sql"
	"reflect"
	"strings"
	"testing"
)

func TestAddresses(t *testing.T) {
	for text, want := range map[string]Address{
		"sc://spark":                             {Host: "spark", Port: "15002"},
		" sc://[::1]:443/;token=a%3Bb=\r\n":      {Host: "::1", Port: "443", Token: "a;b="},
		"sc://spark/;token=t;use_ssl=false":      {Host: "spark", Port: "15002", Token: "t", TLS: true},
		"sc://localhost/;use_ssl=True;user_id=u": {Host: "localhost", Port: "15002", TLS: true, User: "u"},
		"sc://spark/;x-cluster=7;":               {Host: "spark", Port: "15002", Headers: []string{"x-cluster", "7"}},
	} {
		if got, err := ParseAddress(text, ""); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"spark://host", "sc://", "sc://host:secret", "sc://host/secret", "sc://u:secret@host", "sc://host?token=secret",
		"sc://host/;secret", "sc://host/;token=secret%", "sc://host/;use_ssl=secret", "sc://host/;session_id=secret",
	} {
		if _, err := ParseAddress(text, ""); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want an error that quotes nothing", text, err)
		}
	}
}

func FuzzAddresses(f *testing.F) {
	f.Add("sc://host:1/;token=t;a=b")
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseAddress(text, "t")
		if err == nil && (a.Host == "" || len(a.Headers)%2 != 0) {
			t.Errorf("got %+v", a)
		}
	})
}

func FuzzMessages(f *testing.F) {
	f.Add([]byte(message{}.number(2, -1).text(1, "x")), int64(5))
	f.Add([]byte{0x0a, 0xff}, int64(-5))
	f.Fuzz(func(t *testing.T, data []byte, n int64) {
		_, _ = message(data).fields() // must not panic
		got, err := message{}.number(3, n).bytes(300, data).fields()
		if err != nil || got.one(3).number != n || string(got.one(300).bytes) != string(data) {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

func TestArgumentsThatSQLCannotTake(t *testing.T) {
	for want, args := range map[string][]any{
		"argument 2: []struct {} cannot be a parameter": {1, []struct{}{}},
		"not UTF-8":                 {"\xff"},
		"every argument has a name": {sql.Named("a", 1), 2},
	} {
		if _, err := SQL("", args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
