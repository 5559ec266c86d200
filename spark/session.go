package spark

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/volley-hpc/volley/internal/spark/connect"
	"github.com/volley-hpc/volley/internal/spark/jar"
	"github.com/volley-hpc/volley/internal/spark/local"
)

// Config says how to reach Spark. Its zero value follows the environment.
type Config struct {
	// Remote is a Spark Connect address, such as "sc://host:15002/;use_ssl=true;token=...".
	// The default is SPARK_REMOTE. With neither, a local Spark is started from
	// SPARK_HOME or the PATH; a master such as "local[4]" says how large.
	Remote string
	// TLS, if set, is used in place of the system's certificates, and turns TLS on.
	TLS *tls.Config
	// Settings are Spark's own, such as "spark.sql.shuffle.partitions". A remote
	// server takes only those that can change in a session.
	Settings map[string]string
	// Worker is the path of this program as built for the executors. The default
	// is VOLLEY_SPARK_WORKER, or else the running program.
	Worker string
	// Progress is called now and then by each query that takes a while, on its
	// goroutine. In the last call, all tasks are done.
	Progress func(Progress)
}

// Progress counts the tasks of the stages that a query has started.
type Progress struct{ Tasks, Done, Running int }

// A Session is a Spark session that has the data source and this program. It is
// safe for concurrent use.
type Session struct {
	client   *connect.Client
	server   *local.Server // if it was started for this session
	progress func(Progress)
	close    func() error
}

// Connect starts a session, and ships the data source and the worker. The worker's
// name there is that of the running program, which is also the default for the
// option binary. The program must call [Serve].
func Connect(ctx context.Context, config Config) (*Session, error) {
	s := &Session{progress: config.Progress}
	s.close = sync.OnceValue(s.release)
	if err := s.open(ctx, config); err != nil {
		_ = s.Close() // the first error is the one that explains
		return nil, fmt.Errorf("spark: %w", err)
	}
	return s, nil
}

func (s *Session) open(ctx context.Context, config Config) error {
	worker, size, err := openWorker(cmp.Or(config.Worker, os.Getenv("VOLLEY_SPARK_WORKER")))
	if err != nil {
		return fmt.Errorf("the worker: %w", err)
	}
	defer worker.Close() //nolint:errcheck // it is only read

	settings := map[string]string{"spark.volley.binary": programName()}
	remote := cmp.Or(config.Remote, os.Getenv("SPARK_REMOTE"), "local[*]")
	if remote == "local" || strings.HasPrefix(remote, "local[") || strings.HasPrefix(remote, "local-cluster[") {
		if s.server, err = local.Start(ctx, remote, config.Settings); err != nil {
			return err
		}
		remote, config.TLS = s.server.Address, nil
	} else {
		maps.Copy(settings, config.Settings)
	}
	address, err := connect.ParseAddress(remote, os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN"))
	if err != nil {
		return err
	}
	if s.client, err = connect.Dial(ctx, address, config.TLS, settings); err != nil {
		return fmt.Errorf("%s: %w", address, err)
	}
	if err := s.client.AddArtifact(ctx, "jars/volley.jar", bytes.NewReader(jar.Bytes), int64(len(jar.Bytes))); err != nil {
		return fmt.Errorf("shipping the data source: %w", err)
	}
	if err := s.client.AddArtifact(ctx, "files/"+programName(), worker, size); err != nil {
		return fmt.Errorf("shipping %s: %w", worker.Name(), err)
	}
	return nil
}

func openWorker(path string) (file *os.File, size int64, err error) {
	if path == "" {
		if path, err = os.Executable(); err != nil {
			return nil, 0, err
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a file", path)
	}
	file, err = os.Open(path)
	return file, info.Size(), err
}

func programName() string { return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") }

// Close ends the session and its queries, and stops a local Spark.
func (s *Session) Close() error { return s.close() }

func (s *Session) release() (err error) {
	if s.client != nil {
		if err = s.client.Close(); err != nil {
			err = fmt.Errorf("spark: closing the session: %w", err)
		}
	}
	if s.server != nil {
		s.server.Stop()
	}
	return err
}
