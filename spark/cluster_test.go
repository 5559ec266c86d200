package spark_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/volley-hpc/volley/internal/prereq"
	"github.com/volley-hpc/volley/internal/spark/local"
	_ "github.com/volley-hpc/volley/internal/spark/testjobs"
	"github.com/volley-hpc/volley/spark"
)

var remote = flag.String("remote", "", "use the Spark at this `address`, which must be set up as startCluster's is")

// The tests share one Spark, with two executors of one core and one made-up GPU each.
// This binary is their worker.
var cluster struct {
	folder  string
	server  *local.Server
	address string
	session *spark.Session
}

// quickJava halves the CPU time of a short-lived JVM.
const quickJava = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

func TestMain(m *testing.M) {
	spark.Serve()
	status := m.Run()
	if cluster.session != nil {
		if err := cluster.session.Close(); err != nil {
			fmt.Println(err)
			status = 1
		}
	}
	if cluster.server != nil {
		cluster.server.Stop()
	}
	if err := os.RemoveAll(cluster.folder); err != nil {
		fmt.Println(err)
	}
	os.Exit(status)
}

var startCluster = sync.OnceValue(func() (err error) {
	if cluster.folder, err = os.MkdirTemp("", "volley-spark"); err != nil {
		return err
	}
	discover := filepath.Join(cluster.folder, "gpus")
	if err := os.WriteFile(discover, []byte("#!/bin/sh\necho '{\"name\": \"gpu\", \"addresses\": [\"7\"]}'\n"), 0o700); err != nil {
		return err
	}
	if cluster.address = *remote; cluster.address == "" {
		cluster.server, err = local.Start(context.Background(), "local-cluster[2,1,1024]", map[string]string{
			"spark.driver.extraJavaOptions": quickJava, "spark.executor.extraJavaOptions": quickJava,
			"spark.worker.resource.gpu.amount": "1", "spark.worker.resource.gpu.discoveryScript": discover,
			"spark.executor.resource.gpu.amount": "1", "spark.task.resource.gpu.amount": "1",
			"spark.sql.warehouse.dir": filepath.Join(cluster.folder, "warehouse"), "spark.sql.shuffle.partitions": "3",
			"spark.sql.session.timeZone": "UTC", "spark.connect.progress.reportInterval": "50ms",
			"spark.connect.execute.reattachable.senderMaxStreamSize": "4m",
		})
		if err != nil {
			return err
		}
		cluster.address = cluster.server.Address
	}
	cluster.session, err = spark.Connect(context.Background(), spark.Config{Remote: cluster.address})
	return err
})

// A client runs statements that must succeed.
type client struct {
	*testing.T
	*spark.Session
}

func shared(t *testing.T) client {
	t.Helper()
	if _, err := local.Find(); err != nil {
		prereq.Missing(t, err.Error())
	}
	if testing.Short() {
		t.Skip("Spark is slow to start")
	}
	if err := startCluster(); err != nil {
		t.Fatal(err)
	}
	return client{t, cluster.session}
}

// separate returns a session of its own.
func separate(t *testing.T, config spark.Config) client {
	t.Helper()
	shared(t)
	if config.Remote == "" {
		config.Remote = cluster.address
	}
	s, err := spark.Connect(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return client{t, s}
}

func (c client) must(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

func (c client) exec(statement string, args ...any) {
	c.Helper()
	c.must(c.Exec(c.Context(), statement, args...))
}

// input makes the view "t" from a query.
func (c client) input(query string) {
	c.Helper()
	c.exec("CREATE OR REPLACE TEMP VIEW t AS " + query)
}

// parquet makes the view "t" from files, which Spark reads in batches of columns.
func (c client) parquet(query string) (folder string) {
	c.Helper()
	folder = filepath.Join(c.TempDir(), "it's ${a} table")
	c.exec("INSERT OVERWRITE DIRECTORY " + spark.Quote(folder) + " USING parquet " + query)
	c.must(c.CreateView(c.Context(), "t", "parquet", spark.Options{"path": strings.NewReplacer("{", `\{`, "}", `\}`).Replace(folder)}))
	return folder
}

// eachInput runs a test on a query's rows, and on the same as columns.
func (c client) eachInput(query string, test func(c client)) {
	c.Run("rows", func(t *testing.T) {
		c := client{t, c.Session}
		c.input(query)
		test(c)
	})
	c.Run("columns", func(t *testing.T) {
		c := client{t, c.Session}
		c.parquet(query)
		test(c)
	})
}

func (c client) tryView(options string) error {
	return c.Exec(c.Context(), "CREATE OR REPLACE TEMP VIEW v USING volley OPTIONS (input 't', "+options+")")
}

// view makes the view "v" from "t".
func (c client) view(options string) {
	c.Helper()
	c.must(c.tryView(options))
}

func (c client) rows(query string, args ...any) []map[string]any {
	c.Helper()
	rows, err := spark.Collect[map[string]any](c.Context(), c.Session, query, args...)
	c.must(err)
	return rows
}

// same checks that two queries give the same names, types and values, and some rows.
func (c client) same(got, want string) {
	c.Helper()
	gotRows, wantRows := c.rows(got), c.rows(want)
	if len(gotRows) != len(wantRows) || len(wantRows) == 0 {
		c.Fatalf("%s: got %d rows, want %d, and not 0", got, len(gotRows), len(wantRows))
	}
	for i := range wantRows {
		if g, w := gotRows[i], wantRows[i]; !reflect.DeepEqual(g, w) && fmt.Sprintf("%#v", g) != fmt.Sprintf("%#v", w) {
			c.Fatalf("%s: row %d:\n got %#v\nwant %#v", got, i, g, w)
		}
	}
}

func (c client) fails(err error, words ...string) {
	c.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			c.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

// workers counts the live processes, other than this, that run a copy of this binary.
func (c client) workers() int {
	if runtime.GOOS != "linux" {
		c.Skip("only Linux lists processes in /proc")
	}
	links, err := filepath.Glob("/proc/[0-9]*/exe")
	c.must(err)
	count := 0
	for _, link := range links {
		path, _ := os.Readlink(link) // the process may have gone
		if strings.HasPrefix(filepath.Base(path), filepath.Base(os.Args[0])) && link != fmt.Sprintf("/proc/%d/exe", os.Getpid()) {
			count++
		}
	}
	return count
}

func (c client) eventually(what string, holds func() bool) {
	c.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatal("still waiting until " + what)
		}
	}
}

func (c client) output(command *exec.Cmd) string {
	c.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		c.Fatalf("%s: %v\n%s%s", command, err, stdout, stderr.String()[max(0, stderr.Len()-5000):])
	}
	return string(stdout)
}
