package survey

import (
	"cmp"
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/volley-hpc/volley/internal/sites"
	"github.com/volley-hpc/volley/internal/wide"
)

// mostProbes is how many hosts one rank probes at once.
const mostProbes = 64

// A line is a side connection that this rank opened.
type line struct {
	net.Conn
	peer  int
	gauge *sites.Gauge
}

func (s *survey) dial(ctx context.Context, peer int) (*line, error) {
	conn, err := s.ep.DialSide(ctx, peer)
	if err != nil {
		return nil, s.blame(ctx, peer, err)
	}
	return &line{conn, peer, sites.NewGauge(conn)}, nil
}

// use runs some probes on a line. They end with the context, the job or the timeout.
func (s *survey) use(ctx context.Context, l *line, probes func() error) error {
	hangUp := func() { _ = l.Close() }
	defer context.AfterFunc(ctx, hangUp)()
	defer context.AfterFunc(s.ep.Context(), hangUp)()
	defer time.AfterFunc(s.ep.Timeout(), hangUp).Stop()
	return s.blame(ctx, l.peer, probes())
}

// blame turns the failure of a connection into the job's error.
func (s *survey) blame(ctx context.Context, peer int, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return s.ep.Suspect(peer, err)
}

// probe carries out this rank's share of a round, and returns the readings of all.
func (s *survey) probe(ctx context.Context, probes []sites.Probe) ([]sites.Reading, error) {
	values := make([]float64, 2*len(probes)) // the trip and the width
	var cable sync.Mutex                     // bandwidth probes take turns on it
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(mostProbes)
	for i, p := range probes {
		if s.leaders[p.From] == s.ep.Rank() {
			group.Go(func() error {
				r, err := s.read(running, p, &cable)
				values[2*i], values[2*i+1] = r.Trip, float64(r.Width)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	readings, err := make([]sites.Reading, len(probes)), s.team.Max(ctx, values)
	for i := range readings {
		readings[i] = sites.Reading{Trip: values[2*i], Width: sites.Width(values[2*i+1])}
	}
	return readings, err
}

func (s *survey) read(ctx context.Context, p sites.Probe, cable *sync.Mutex) (r sites.Reading, err error) {
	l, err := s.dial(ctx, s.leaders[p.To])
	if err != nil {
		return r, err
	}
	defer func() { _ = l.Close() }()
	err = s.use(ctx, l, func() (err error) { r.Trip, err = l.gauge.Trip(); return err })
	if err == nil && p.Aim != sites.TripOnly && r.Trip < sites.NearTrip {
		cable.Lock()
		defer cable.Unlock()
		err = s.use(ctx, l, func() (err error) { r.Width, err = l.gauge.Width(r.Trip, p.Aim); return err })
	}
	return r, err
}

// lines holds a gateway's connections to the gateways one, two, ... sites after it, half way round.
type lines []*line

func (ls lines) close() {
	for _, l := range ls {
		if l != nil {
			_ = l.Close()
		}
	}
}

// connect joins each gateway to every other, for the relay and for tables, so that no first call waits for that.
func (s *survey) connect(ctx context.Context, gateways []int) (lines, error) {
	site := slices.Index(gateways, s.ep.Rank())
	if site < 0 {
		return nil, nil
	}
	ls := make(lines, len(gateways)/2)
	group, running := errgroup.WithContext(ctx)
	for i := range ls {
		group.Go(func() (err error) {
			ls[i], err = s.dial(running, gateways[(site+1+i)%len(gateways)])
			return err
		})
	}
	group.Go(func() error { return s.ep.Connect(running, slices.Delete(slices.Clone(gateways), site, site+1)...) })
	return ls, group.Wait()
}

// measure returns the links between sites, timing those that are not given. It hands the lines over.
func (s *survey) measure(ctx context.Context, gateways []int, ls lines, given wide.Costs) (wide.Costs, error) {
	n, site := len(gateways), slices.Index(gateways, s.ep.Rank())
	values := make([]float64, 2*n*n) // each link's latency and time per byte
	for round := 1; round <= max(len(ls), sites.Rounds(n)); round++ {
		if to := (site + round) % n; site >= 0 {
			l, link := ls[round-1], values[2*(site*n+to):]
			err := s.use(ctx, l, func() error { return l.measure(link, given[site][to], round <= sites.Rounds(n)) })
			if err != nil {
				return nil, err
			}
		}
		if round < sites.Rounds(n) {
			if err := s.team.Max(ctx, make([]float64, 1)); err != nil {
				return nil, err
			}
		}
	}
	if err := s.team.Max(ctx, values); err != nil {
		return nil, err
	}
	links := sites.Complete(wide.NewCosts(n, func(u, v int) wide.Link {
		return wide.Link{Latency: values[2*(u*n+v)], PerByte: values[2*(u*n+v)+1]}
	}))
	return wide.NewCosts(n, func(u, v int) wide.Link { return cmp.Or(given[u][v], links[u][v]) }), nil
}

// measure sets a link's latency and, if asked, its time per byte.
func (l *line) measure(link []float64, given wide.Link, bandwidth bool) error {
	if link[0], link[1] = given.Latency, given.PerByte; given == (wide.Link{}) {
		trip, err := l.gauge.Trip()
		if err != nil {
			return err
		}
		if link[0] = trip / 2; bandwidth {
			rate, err := l.gauge.Rate(trip)
			if err != nil {
				return err
			}
			link[1] = 1 / rate
		}
	}
	return sites.HandOver(l.Conn)
}
