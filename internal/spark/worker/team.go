package worker

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"net"
	"reflect"
	"strconv"
	"strings"

	"github.com/volley-hpc/volley/internal/spark/row"
	"github.com/volley-hpc/volley/internal/spark/wire"
	"github.com/volley-hpc/volley/pgas"
)

const maxTasks = 1 << 16

// RegisterTeam is RegisterPartition for tasks that all run at once, as one team.
func RegisterTeam[In, Out any](name string, function func(context.Context, *Task, *pgas.Team, iter.Seq[In], func(Out)) error) *Function {
	return register[In](name, func(f *functionJob) (err error) {
		f.run = func(ctx context.Context, conn *wire.Conn) error {
			team, err := join(ctx, conn)
			if err != nil {
				return fmt.Errorf("function %s: partition %d: joining the team: %w", name, conn.Partition, err)
			}
			err = runPartition(ctx, conn, f, func(ctx context.Context, t *Task, rows iter.Seq[In], emit func(Out)) error {
				return function(ctx, t, team, rows, emit)
			})
			if err != nil {
				team.Abort(err) // Spark reports whichever task fails first, so all must know why
				return err
			}
			return team.Close()
		}
		f.plan.Barrier = true
		if f.plan.Tasks, err = f.options.count("tasks", maxTasks); err != nil {
			return err
		}
		return f.addResults(row.Columns(reflect.TypeFor[Out](), name))
	})
}

// join forms the team of one attempt at a stage. Its port and secret are new, so
// no task of another attempt can get in.
func join(ctx context.Context, conn *wire.Conn) (*pgas.Team, error) {
	config := pgas.Config{Rank: conn.Partition}
	var invitation string
	if config.Rank == 0 {
		listener, err := net.Listen("tcp", net.JoinHostPort(conn.Host, "0"))
		if err != nil { // as in a container, whose public address is not its own
			listener, err = net.Listen("tcp", ":0")
		}
		if err != nil {
			return nil, err
		}
		port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		config.Listener, invitation = listener, net.JoinHostPort(conn.Host, port)+" "+rand.Text()
	}
	all, err := conn.Gather(invitation)
	if err != nil {
		return nil, err
	}
	config.Size = len(all)
	config.Address, config.Secret, _ = strings.Cut(all[0], " ")
	return config.Join(ctx)
}
