// Package local runs a Spark Connect server on this machine for the life of a program.
package local

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	loopback   = "127.0.0.1"
	startLimit = 5 * time.Minute
	stopLimit  = 30 * time.Second
	logBytes   = 3000
	howToGet   = `Install Spark 4.1 and Java 17, for instance with "conda install -c conda-forge pyspark=4.1 openjdk=17" ` +
		`or from https://spark.apache.org/downloads.html; or set SPARK_REMOTE to a server's sc:// address`
)

// Find returns the spark-submit of SPARK_HOME, or else the one on the PATH.
func Find() (string, error) {
	if home := os.Getenv("SPARK_HOME"); home != "" {
		path, err := exec.LookPath(filepath.Join(home, "bin", "spark-submit"))
		if err != nil {
			return "", fmt.Errorf("SPARK_HOME is %s, which has no bin/spark-submit. %s", home, howToGet)
		}
		return path, nil
	}
	path, err := exec.LookPath("spark-submit")
	if err != nil {
		return "", errors.New("no Spark is installed: SPARK_HOME is not set, and spark-submit is not on the PATH. " + howToGet)
	}
	return path, nil
}

// A Server listens on the loopback interface, and serves only those who have its token.
type Server struct {
	// Address includes the token.
	Address string

	command *exec.Cmd
	leash   *os.File // Spark is told to stop when this closes, even if this process is killed
	exited  chan struct{}
	log     tail
}

// Start runs a server with a master such as "local[*]", and waits until it listens.
func Start(ctx context.Context, master string, conf map[string]string) (*Server, error) {
	submit, err := Find()
	if err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	endpoint, token := net.JoinHostPort(loopback, port), rand.Text()
	s := &Server{Address: "sc://" + endpoint + "/;token=" + token, exited: make(chan struct{})}
	if err := s.start(arguments(submit, master, port, conf), token); err != nil {
		return nil, err
	}
	if err := s.await(ctx, endpoint); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}

func arguments(submit, master, port string, conf map[string]string) []string {
	settings := map[string]string{"spark.ui.enabled": "false", "spark.driver.host": loopback}
	maps.Copy(settings, conf)
	settings["spark.connect.grpc.binding.address"], settings["spark.connect.grpc.binding.port"] = loopback, port
	args := []string{submit, "--master", master, "--class", "org.apache.spark.sql.connect.service.SparkConnectServer"}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "--conf", name+"="+settings[name])
	}
	return append(args, "spark-internal")
}

func environment(token string) []string {
	// With SPARK_REMOTE set, even to nothing, Spark would be a client.
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SPARK_REMOTE=") })
	// Executors of a local-cluster cannot work out the version of Scala for themselves.
	return append(inherited, "SPARK_SCALA_VERSION=2.13", "SPARK_LOCAL_IP="+loopback, "SPARK_CONNECT_AUTHENTICATE_TOKEN="+token)
}

func (s *Server) start(args []string, token string) error {
	held, leash, err := os.Pipe()
	if err != nil {
		return err
	}
	defer held.Close() //nolint:errcheck // only the child reads it
	if s.command, err = leashed(held, args); err == nil {
		s.command.Env = environment(token)
		s.command.Stdout, s.command.Stderr, s.command.WaitDelay = &s.log, &s.log, time.Second
		err = s.command.Start()
	}
	if err != nil {
		return errors.Join(err, leash.Close())
	}
	s.leash = leash
	go func() {
		_ = s.command.Wait() // it only ever ends by a signal or a failure that its log explains
		close(s.exited)
	}()
	return nil
}

func (s *Server) await(ctx context.Context, endpoint string) error {
	limit := time.After(startLimit)
	for {
		select {
		case <-time.After(100 * time.Millisecond):
			if conn, err := net.Dial("tcp", endpoint); err == nil {
				return conn.Close()
			}
		case <-s.exited:
			return fmt.Errorf("the local Spark did not start (%s); it must be version 4.0 or later, on Java 17 or later. It last said:\n%s",
				s.command.ProcessState, &s.log)
		case <-limit:
			return fmt.Errorf("the local Spark did not start within %s. It last said:\n%s", startLimit, &s.log)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Stop ends the server and its executors, and waits for it.
func (s *Server) Stop() {
	_ = s.leash.Close() // nothing was written, so nothing can be lost
	select {
	case <-s.exited:
	case <-time.After(stopLimit):
		killGroup(s.command.Process)
		<-s.exited
	}
}

// A tail keeps the end of what is written to it.
type tail struct {
	mutex sync.Mutex
	text  []byte
}

func (t *tail) Write(more []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.text = append(t.text, more...)
	t.text = t.text[max(0, len(t.text)-logBytes):]
	return len(more), nil
}

func (t *tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.TrimSpace(string(t.text))
}
