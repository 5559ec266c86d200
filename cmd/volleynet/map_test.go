package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/volley-hpc/volley/internal/sites"
	"github.com/volley-hpc/volley/pgas"
)

func threeSites() siteMap {
	fast, slow := pgas.Link{Latency: 10 * time.Millisecond, Bandwidth: 12.5e6}, pgas.Link{Latency: 12 * time.Millisecond, Bandwidth: 1.25e6}
	return siteMap{pgas.Topology{
		Host: []string{"a1", "b1", "c1", "a2", "a1"}, Site: []int{0, 1, 2, 0, 0},
		SiteNames: []string{"a", "b", "c"}, Links: [][]pgas.Link{{{}, slow, fast}, {slow, {}, slow}, {fast, slow, {}}},
	}}
}

func TestMapShowsSitesLinksAndTrees(t *testing.T) {
	var out strings.Builder
	f := mapFlags{sizes: []int{8, 4 << 20}, plot: filepath.Join(t.TempDir(), "map.svg")}
	if err := f.show(&out, threeSites()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"a     3      0        a1 a2\n", "12ms 10mbit", "first tree:  a -> c, a -> b\n", "first tree:  a -> c, c -> b\n  second tree: a -> b, b -> c\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
	if picture, err := os.ReadFile(f.plot); err != nil || !strings.Contains(string(picture), "10ms 100mbit") {
		t.Errorf("the plot lacks a link's cost: %v", err)
	}
	if f.root = 5; f.show(&out, threeSites()) == nil {
		t.Error("a root outside the job was accepted")
	}
}

func TestMapWritesATopologyFileThatReadsBack(t *testing.T) {
	m := threeSites()
	got, err := sites.Parse("map", m.file(), m.Host[:4])
	if err != nil || !slices.Equal(got.Site, m.Site[:4]) || got.Links[2][1].Latency != 0.012 || got.Links[2][1].PerByte != 8e-7 {
		t.Errorf("read %+v, %v from:\n%s", got, err, m.file())
	}
}
