// Package survey finds the sites of a running job, measures the links between them,
// and sets up the relay that carries broadcasts over those links.
package survey

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/volley-hpc/volley/internal/fabric"
	"github.com/volley-hpc/volley/internal/relay"
	"github.com/volley-hpc/volley/internal/sites"
	"github.com/volley-hpc/volley/internal/wide"
)

// A Team makes collective calls among all the job's ranks.
type Team interface {
	// Broadcast copies rank 0's buf.
	Broadcast(ctx context.Context, buf []byte) error
	// Max sets each value to the largest that any rank has for it.
	Max(ctx context.Context, values []float64) error
	// Arrange gives the site of each rank, for the sake of later calls.
	Arrange(site []int)
}

// A Job is a job of several sites.
type Job struct {
	Site  []int      // of each rank
	Names []string   // of each site
	Links wide.Costs // between sites, at the start; the same on all ranks
	Relay *relay.Engine

	door *door
}

// Close ends all that the job's survey started.
func (j *Job) Close() {
	j.Relay.Close()
	j.door.close()
}

// Run is called by every rank, and returns nil for a job in one site. Rank 0's topology file,
// unless its name is empty, takes the place of probes.
func Run(ctx context.Context, ep *fabric.Endpoint, team Team, file string) (*Job, error) {
	s := &survey{ep: ep, team: team}
	for rank, place := range ep.Places() {
		if place.Host == len(s.leaders) {
			s.leaders, s.hosts = append(s.leaders, rank), append(s.hosts, place.HostName)
		}
	}
	if len(s.hosts) == 1 {
		_, err := s.parse(ctx, pack(file))
		return nil, err
	}
	s.door = openDoor(ep)
	job, err := s.run(ctx, file)
	if job == nil {
		s.door.close()
	}
	return job, err
}

type survey struct {
	ep      *fabric.Endpoint
	team    Team
	door    *door
	leaders []int    // the lowest rank of each host
	hosts   []string // their names
}

func (s *survey) run(ctx context.Context, file string) (*Job, error) {
	m, err := s.shareFile(ctx, file)
	if m == nil && err == nil {
		m, err = s.discover(ctx)
	}
	if err != nil || len(m.Names) == 1 {
		return nil, err
	}
	job := &Job{Names: m.Names, door: s.door}
	var gateways []int
	for rank, place := range s.ep.Places() {
		if job.Site = append(job.Site, m.Site[place.Host]); job.Site[rank] == len(gateways) {
			gateways = append(gateways, rank)
		}
	}
	s.team.Arrange(job.Site)
	conns, err := s.connect(ctx, gateways)
	if err == nil {
		job.Links, err = s.measure(ctx, gateways, conns, m.Links)
	}
	if err != nil {
		conns.close()
		return nil, err
	}
	job.Relay = relay.New(s.door, s.ep.Rank(), job.Site, job.Links)
	for _, c := range conns {
		job.Relay.Adopt(c.peer, c.Conn)
	}
	s.door.admit(job.Relay)
	return job, nil
}

func (s *survey) discover(ctx context.Context) (*sites.Map, error) {
	site, err := sites.Find(len(s.hosts), func(probes []sites.Probe) ([]sites.Reading, error) { return s.probe(ctx, probes) })
	if err != nil {
		return nil, err
	}
	m := &sites.Map{Site: site}
	for i := range slices.Max(site) + 1 {
		m.Names = append(m.Names, sites.DefaultName(i))
	}
	m.Links = wide.NewCosts(len(m.Names), func(_, _ int) wide.Link { return wide.Link{} })
	return m, nil
}

// pack returns nothing for no file; or its name, a zero byte and its text; or why it cannot be read.
func pack(file string) string {
	if file == "" {
		return ""
	}
	text, err := sites.Read(file)
	if err != nil {
		return err.Error()
	}
	return file + "\x00" + text
}

func (s *survey) parse(ctx context.Context, packed string) (m *sites.Map, err error) {
	if name, text, read := strings.Cut(packed, "\x00"); read {
		m, err = sites.Parse(name, text, s.hosts)
	} else if packed != "" {
		err = errors.New(packed)
	}
	if err != nil {
		// The ranks leave together, so that each reports the file's fault and not a lost peer.
		// On one host some may have no file, and never come.
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		_ = s.team.Max(ctx, make([]float64, 1))
		return nil, fmt.Errorf("VOLLEY_TOPOLOGY: %w", err)
	}
	return m, nil
}

// shareFile gives every rank the sites in rank 0's file, or its error, or neither.
func (s *survey) shareFile(ctx context.Context, file string) (*sites.Map, error) {
	var packed []byte
	if s.ep.Rank() == 0 {
		packed = []byte(pack(file))
	}
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(packed)))
	if err := s.team.Broadcast(ctx, length); err != nil {
		return nil, err
	}
	n := int(binary.LittleEndian.Uint32(length))
	if n == 0 {
		return nil, nil
	}
	packed = append(packed, make([]byte, n-len(packed))...)
	if err := s.team.Broadcast(ctx, packed); err != nil {
		return nil, err
	}
	return s.parse(ctx, string(packed))
}
