package sites

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/volley-hpc/volley/internal/wide"
)

const largestFile = 16 << 20

// Read returns the text of a topology file.
func Read(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(text) > largestFile {
		return "", fmt.Errorf("%s: a topology file may hold at most %d MiB", name, largestFile>>20)
	}
	return string(text), err
}

// Parse reads the text of a topology file:
//
//	site NAME HOST...                 # a HOST may be a pattern, such as east-*
//	link NAME NAME LATENCY BANDWIDTH  # one way, such as 10ms 100mbit
//
// Each host must be in one site. Sites are numbered in the order of their first hosts.
func Parse(name, text string, hosts []string) (*Map, error) {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, fmt.Errorf("%s:1: the file is in UTF-16; save it as UTF-8", name)
	}
	p := newParser(hosts)
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))) {
		p.line++
		if err := p.parse(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, p.line, err)
		}
	}
	m, err := p.finish()
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, max(p.line, 1), err)
	}
	return m, nil
}

type parser struct {
	line   int
	hosts  []string
	byName map[string][]int // hosts, by their whole and short names in lower case
	siteOf []string         // of each host
	sites  []string
	links  []linkLine
}

type linkLine struct {
	line int
	ends [2]string
	wide.Link
}

func newParser(hosts []string) *parser {
	p := &parser{hosts: hosts, byName: map[string][]int{}, siteOf: make([]string, len(hosts))}
	for i, host := range hosts {
		host = strings.ToLower(host)
		p.byName[host] = append(p.byName[host], i)
		if short, _, dotted := strings.Cut(host, "."); dotted {
			p.byName[short] = append(p.byName[short], i)
		}
	}
	return p
}

func (p *parser) parse(line string) error {
	line, _, _ = strings.Cut(line, "#")
	if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
		return errors.New("this is not UTF-8 text")
	}
	switch words := strings.Fields(line); {
	case len(words) == 0:
		return nil
	case words[0] == "site" && len(words) >= 3:
		return p.site(words[1], words[2:])
	case words[0] == "site":
		return errors.New("want: site NAME HOST [HOST ...]")
	case words[0] == "link" && len(words) == 5:
		return p.link(words[1], words[2], words[3], words[4])
	case words[0] == "link":
		return errors.New("want: link SITE SITE LATENCY BANDWIDTH, such as: link east west 10ms 100mbit")
	default:
		return fmt.Errorf("a line starts with site or link, not %.40q", words[0])
	}
}

func (p *parser) site(name string, patterns []string) error {
	if !slices.Contains(p.sites, name) {
		if p.sites = append(p.sites, name); len(p.sites) > Most {
			return fmt.Errorf("a job can have at most %d sites", Most)
		}
	}
	for _, pattern := range patterns {
		hosts, err := p.match(pattern)
		if err != nil {
			return err
		}
		for _, host := range hosts {
			if p.siteOf[host] != "" {
				return fmt.Errorf("host %q is already in site %.40q", p.hosts[host], p.siteOf[host])
			}
			p.siteOf[host] = name
		}
	}
	return nil
}

func (p *parser) match(pattern string) ([]int, error) {
	lower := strings.ToLower(pattern)
	found := p.byName[lower]
	if found == nil {
		for name, hosts := range p.byName {
			matches, err := path.Match(lower, name)
			if err != nil {
				return nil, fmt.Errorf("%.80q is a malformed pattern", pattern)
			}
			if matches {
				found = append(found, hosts...)
			}
		}
		slices.Sort(found)
		found = slices.Compact(found)
	}
	if found == nil {
		return nil, fmt.Errorf("unknown host %.80q: the job runs on %s", pattern, some(p.hosts))
	}
	return found, nil
}

// some lists the first few names.
func some(names []string) string {
	const shown = 8
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func (p *parser) link(a, b, latency, bandwidth string) error {
	link, err := ParseLink(latency, bandwidth)
	switch {
	case err != nil:
		return err
	case a == b:
		return fmt.Errorf("a link joins two sites, not %.40q and itself", a)
	case len(p.links) == Most*Most:
		return fmt.Errorf("there are more links than %d sites can have", Most)
	}
	p.links = append(p.links, linkLine{p.line, [2]string{a, b}, link})
	return nil
}

// ParseLink reads a one-way latency, such as 10ms, and a bandwidth, such as 100mbit.
func ParseLink(latency, bandwidth string) (wide.Link, error) {
	delay, err := time.ParseDuration(latency)
	if err != nil || delay <= 0 || delay > time.Minute {
		return wide.Link{}, fmt.Errorf("bad latency %.40q: want a time above zero and up to a minute, such as 10ms", latency)
	}
	for unit, bits := range map[string]float64{"kbit": 1e3, "mbit": 1e6, "gbit": 1e9} {
		if number, ok := strings.CutSuffix(strings.TrimSuffix(strings.ToLower(bandwidth), "/s"), unit); ok {
			if n, err := strconv.ParseFloat(number, 64); err == nil && n*bits >= 1 && n*bits <= 1e15 {
				return wide.Link{Latency: delay.Seconds(), PerByte: 8 / (n * bits)}, nil
			}
		}
	}
	return wide.Link{}, fmt.Errorf("bad bandwidth %.40q: want a rate such as 500kbit, 100mbit or 2.5gbit", bandwidth)
}

// finish leaves p.line at the line that an error is about.
func (p *parser) finish() (*Map, error) {
	m := &Map{Site: make([]int, len(p.hosts))}
	for host, name := range p.siteOf {
		if name == "" {
			return nil, fmt.Errorf("the file ends, and no site holds host %q", p.hosts[host])
		}
		if !slices.Contains(m.Names, name) {
			m.Names = append(m.Names, name)
		}
		m.Site[host] = slices.Index(m.Names, name)
	}
	m.Links = wide.NewCosts(len(m.Names), func(_, _ int) wide.Link { return wide.Link{} })
	for _, l := range p.links {
		p.line = l.line
		for _, name := range l.ends {
			if !slices.Contains(m.Names, name) {
				return nil, fmt.Errorf("unknown site %.40q: the sites are %s", name, some(m.Names))
			}
		}
		u, v := slices.Index(m.Names, l.ends[0]), slices.Index(m.Names, l.ends[1])
		if m.Links[u][v] != (wide.Link{}) {
			return nil, fmt.Errorf("the link between %.40q and %.40q is given twice", l.ends[0], l.ends[1])
		}
		m.Links[u][v], m.Links[v][u] = l.Link, l.Link
	}
	return m, nil
}
