package spark_test

import (
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"errors"
	"io"
	"math"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/volley-hpc/volley/internal/spark/connect"
	"github.com/volley-hpc/volley/spark"
)

func TestWithNoSparkTheErrorSaysHowToGetOne(t *testing.T) {
	t.Setenv("SPARK_REMOTE", "")
	t.Setenv("PATH", t.TempDir())
	for home, want := range map[string]string{"": "not on the PATH", t.TempDir(): "has no bin/spark-submit"} {
		t.Setenv("SPARK_HOME", home)
		_, err := spark.Connect(t.Context(), spark.Config{})
		client{T: t}.fails(err, want, "conda install")
	}
}

func TestValuesStayValues(t *testing.T) {
	c := shared(t)
	for _, text := range []string{"", `'; DROP TABLE t; --`, `\' \\ \u0041 \% " ?`, "${env:HOME} :name", "two\nlines\x00 ž 🙂"} {
		for query, args := range map[string][]any{"SELECT " + spark.Quote(text): nil, "SELECT ?": {text}, "SELECT :x": {sql.Named("x", text)}} {
			if got, err := spark.One[string](c.Context(), c.Session, query, args...); got != text || err != nil {
				t.Errorf("%s: got %q, %v; want %q", query, got, err, text)
			}
		}
	}
	got := c.rows("SELECT ? IS NULL AND ? AND ? = -128 AND ? = 5000000000 AND ? = 18446744073709551615 AND ? = 0.5 AND isnan(?) AND ? = X'01'"+
		" AND ? = TIMESTAMP'2020-01-02 03:04:05' AND ? = DATE'1969-12-31' AND ? = INTERVAL 1 HOUR AND ? = array(1, 2) AS ok LIMIT ?",
		nil, true, int8(-128), int64(5_000_000_000), uint64(math.MaxUint64), float32(0.5), math.NaN(), []byte{1},
		time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC), spark.Date(-1), time.Hour, []int{1, 2}, 1)
	if got[0]["ok"] != true {
		t.Errorf("got %v", got)
	}
}

func TestQueriesThatDoNotFit(t *testing.T) {
	c := shared(t)
	for query, want := range map[string]string{
		"SELECT 'a' AS x WHERE false": "column x: STRING does not fit int",
		"SELECT int(null) AS x":       "column x: a null does not fit int; use *int",
		"SELECT 1, 2":                 "takes one column",
		"SELECT 1 WHERE false":        "gave none",
		"VALUES (1), (2)":             "gave more",
	} {
		_, err := spark.One[int](c.Context(), c.Session, query)
		c.fails(err, want)
	}
	if e, ok := errors.AsType[*spark.Error](c.Exec(c.Context(), "SELEKT")); !ok || e.Class != "PARSE_SYNTAX_ERROR" {
		t.Errorf("got %#v, want a syntax error", e)
	}
}

func TestAWrongTokenIsRefused(t *testing.T) {
	c := shared(t)
	_, err := spark.Connect(t.Context(), spark.Config{Remote: cluster.address + "x"})
	c.fails(err, "did not accept the token")
}

// A proxy takes TLS connections for the cluster, and can break them.
type proxy struct {
	address string
	roots   *x509.CertPool
	conns   sync.Map
	dials   atomic.Int32
}

func newProxy(c client) *proxy {
	target, err := connect.ParseAddress(cluster.address, "")
	c.must(err)
	donor := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	donor.Close()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: donor.TLS.Certificates, NextProtos: []string{"h2"}})
	c.must(err)
	c.Cleanup(func() { _ = listener.Close() })
	p := &proxy{address: "sc://" + listener.Addr().String() + "/;use_ssl=true;token=" + target.Token, roots: x509.NewCertPool()}
	p.roots.AddCert(donor.Certificate())
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			server, err := net.Dial("tcp", net.JoinHostPort(target.Host, target.Port))
			if err != nil {
				return
			}
			p.dials.Add(1)
			p.conns.Store(server, nil)
			go relay(conn, server)
			go relay(server, conn)
		}
	}()
	return p
}

func relay(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_, _ = to.Close(), from.Close()
}

func (p *proxy) cut() {
	for conn := range p.conns.Range {
		_ = conn.(net.Conn).Close()
	}
}

func TestALargeResultSurvivesBrokenTLSConnections(t *testing.T) {
	p := newProxy(shared(t))
	_, err := spark.Connect(t.Context(), spark.Config{Remote: p.address})
	client{T: t}.fails(err, "certificate")

	var reports []spark.Progress
	c := separate(t, spark.Config{Remote: p.address, TLS: &tls.Config{RootCAs: p.roots}, Progress: func(p spark.Progress) { reports = append(reports, p) }})
	type record struct {
		id   int
		text string
	}
	const count = 300_000
	next, dials := 0, p.dials.Load()
	for r, err := range spark.Query[record](c.Context(), c.Session, "SELECT id, repeat('x', 200) AS text FROM range(0, 300000, 1, 12)") {
		if c.must(err); r.id != next || len(r.text) != 200 {
			t.Fatalf("row %d is %v", next, r)
		}
		if next++; next%100_000 == 1 {
			p.cut()
		}
	}
	if next != count || p.dials.Load() == dials {
		t.Errorf("got %d rows over %d new connections, want %d over some", next, p.dials.Load()-dials, count)
	}
	if len(reports) == 0 || reports[len(reports)-1] != (spark.Progress{Tasks: 12, Done: 12}) {
		t.Errorf("got the progress %v, want it to end with 12 tasks done", reports)
	}
}

func TestASessionOutlivesAnAbandonedQuery(t *testing.T) {
	c := shared(t)
	for text, err := range spark.Query[string](c.Context(), c.Session, "SELECT repeat('x', 100) FROM range(0, 1000000, 1, 200)") {
		if c.must(err); text != strings.Repeat("x", 100) {
			t.Errorf("got %q", text)
		}
		break
	}
	c.same("SELECT 1 + 1 AS two", "SELECT 2 AS two")
}
