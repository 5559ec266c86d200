package sim

import (
	"slices"

	"github.com/volley-hpc/volley/internal/schedule"
	"github.com/volley-hpc/volley/internal/wide"
)

// planner returns the planner for a team of some of the grid's ranks.
func (g *Grid) planner(team []int) schedule.Planner {
	places := make([]schedule.Place, len(team))
	for i, rank := range team {
		places[i] = schedule.Place{Site: g.Site[rank], Host: g.Host[rank]}
	}
	return schedule.Planner{Layout: schedule.NewLayout(places)}
}

func (g *Grid) everyone() []int {
	ranks := make([]int, g.Ranks())
	for rank := range ranks {
		ranks[rank] = rank
	}
	return ranks
}

// Multilevel returns the table that a job on the grid would use for a call.
func (g *Grid) Multilevel(c schedule.Call) Table {
	planner := g.planner(g.everyone())
	row := planner.Row
	if len(g.Between) > 1 {
		row = wide.NewMultilevel(planner, g.Between).Row
	}
	return Table{Row: func(rank int) schedule.Row { return row(c, rank) }, Unit: c.Unit}
}

// Flat returns a table that knows nothing of hosts and sites, with binomial trees.
func (g *Grid) Flat(c schedule.Call) Table {
	planner := g.planner(g.everyone())
	planner.NoHierarchy, planner.NoPipelining = true, true
	planner.Use[schedule.InRegion] = schedule.Algorithms{
		Barrier: schedule.Dissemination(2), Broadcast: schedule.TreeBroadcast(2), Reduce: schedule.TreeReduce(2),
		Scatter: schedule.TreeScatter(2), Gather: schedule.TreeGather(2), AllGather: schedule.BruckAllGather,
	}
	return Table{Row: func(rank int) schedule.Row { return planner.Row(c, rank) }, Unit: c.Unit}
}

// Relayed times a broadcast as a job makes it: by a plan whose nodes are the sites, between
// their lowest ranks, and then by table. Only the last segment's passage inside a site is
// counted, since the earlier ones overlap the relay. It returns when each rank is done.
func (g *Grid) Relayed(plan *wide.Plan, policy wide.Policy) []float64 {
	gateways := make([]int, len(g.Between))
	for site := range gateways {
		gateways[site] = slices.Index(g.Site, site)
	}
	across := Broadcast(g, gateways, plan, policy)
	tables := wide.NewMultilevel(g.planner(g.everyone()), g.Between)
	c := schedule.Call{Op: schedule.Broadcast, Count: plan.Bytes, Unit: 1, Root: gateways[plan.Root]}
	segment := plan.Bytes
	if !plan.Whole() {
		segment = min(segment, wide.Segment)
	}
	inside := Table{Row: func(rank int) schedule.Row { return tables.Inside(c, rank, segment) }, Unit: 1}
	for _, site := range g.Site {
		inside.Start = append(inside.Start, across.Finish[site])
	}
	return Replay(g, inside).Finish
}

// BySplitting times the first multilevel broadcast from a root by a program that builds it from
// teams. It splits the world twice, into the sites and their leaders, with the root leading its own;
// then it broadcasts in each. It returns those two broadcasts.
func (g *Grid) BySplitting(c schedule.Call) (between, inside Result) {
	const entry = 24 // the bytes that each rank contributes to a split
	split := g.Multilevel(schedule.Call{Op: schedule.AllGather, Count: 1, Unit: entry})
	split.Start = Replay(g, split).Finish
	start := Replay(g, split).Finish

	sites := make([][]int, len(g.Between))
	for rank, site := range g.Site {
		sites[site] = append(sites[site], rank)
	}
	slices.SortFunc(sites, slices.Compare)
	var leaders []int
	for _, site := range sites {
		leaders = append(leaders, site[max(0, slices.Index(site, c.Root))])
	}
	between = g.inTeams([][]int{leaders}, c, start)
	return between, g.inTeams(sites, c, between.Finish)
}

// inTeams runs a call in some teams at once. Each has the call's root, if it holds it, or else its first rank.
func (g *Grid) inTeams(teams [][]int, c schedule.Call, start []float64) Result {
	rows := make([]schedule.Row, g.Ranks())
	for _, team := range teams {
		planner, own := g.planner(team), c
		own.Root = max(0, slices.Index(team, c.Root))
		for i, rank := range team {
			rows[rank] = planner.Row(own, i)
			for j, step := range rows[rank].Steps {
				rows[rank].Steps[j].Peer = team[step.Peer]
			}
		}
	}
	return Replay(g, Table{Row: func(rank int) schedule.Row { return rows[rank] }, Unit: c.Unit, Start: start})
}

// Predict returns how long a job on the grid takes over a call whose root is rank 0.
func (g *Grid) Predict(c schedule.Call) float64 {
	if c.Op == schedule.Broadcast && len(g.Between) > 1 {
		return slices.Max(g.Relayed(g.Between.Plan(g.Site[0], c.Count*c.Unit), wide.Patient))
	}
	return Replay(g, g.Multilevel(c)).Time()
}

// Goodput returns what is left of a link for payload after the Ethernet, IP and TCP headers.
func Goodput(line wide.Link) wide.Link {
	const frame, payload = 1514.0, 1448.0
	return wide.Link{Latency: line.Latency, PerByte: line.PerByte * frame / payload}
}
