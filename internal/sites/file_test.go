package sites

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/wide"
)

var jobHosts = []string{"w1.example.org", "E1", "e2", "w2.example.org", "e2", "south"}

const goodFile = `# Three sites.
link east west 10ms 100mbit
site east  e*    # a pattern
site west  w1
site west  W2.example.org

site south south
link south east 1.5ms 2.5Gbit/s`

func TestParse(t *testing.T) {
	slow, fast := wide.Link{Latency: 0.01, PerByte: 8e-8}, wide.Link{Latency: 0.0015, PerByte: 8 / 2.5e9}
	want := &Map{
		Site:  []int{0, 1, 1, 0, 1, 2},
		Names: []string{"west", "east", "south"},
		Links: wide.Costs{{{}, slow, {}}, {slow, {}, fast}, {{}, fast, {}}},
	}
	for name, text := range map[string]string{
		"plain":        goodFile,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(goodFile+"\n", "\n", "\r\n"),
		"CR and tabs":  strings.NewReplacer("\n", "\r", " ", "\t").Replace(goodFile),
		"Latin-1 note": "# Z\xfcrich\n" + goodFile,
	} {
		if got, err := Parse("f", text, jobHosts); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	const two = "site a e* south\nsite b w*\n"
	for text, want := range map[string]string{
		"":                           `f:1: the file ends, and no site holds host "w1.example.org"`,
		"\n\nsite a e* w*":           `f:3: the file ends, and no site holds host "south"`,
		"\xff\xfes\x00":              "f:1: the file is in UTF-16",
		"s\x00i\x00":                 "f:1: this is not UTF-8",
		"#\r\nhost e1":               `f:2: a line starts with site or link, not "host"`,
		"site a":                     "f:1: want: site NAME HOST",
		"site a e1\nsite b e3":       `f:2: unknown host "e3": the job runs on w1.example.org, E1,`,
		"site a x*":                  `f:1: unknown host "x*"`,
		"site a e[":                  `f:1: "e[" is a malformed pattern`,
		"site a e1\nsite b e*":       `f:2: host "E1" is already in site "a"`,
		two + "link a b 1ms":         "f:3: want: link",
		two + "link a b 10 1gbit":    `f:3: bad latency "10"`,
		two + "link a b -1ms 1gbit":  `f:3: bad latency "-1ms"`,
		two + "link a b 1ms 100MB":   `f:3: bad bandwidth "100MB"`,
		two + "link a b 1ms NaNmbit": `f:3: bad bandwidth "NaNmbit"`,
		two + "link a b 1ms 0mbit":   `f:3: bad bandwidth "0mbit"`,
		two + "link a a 1ms 1gbit":   "f:3: a link joins two sites",
		"link a c 1ms 1gbit\n" + two: `f:1: unknown site "c": the sites are b, a`,
		two + "link a b 1ms 1gbit\nlink b a 2ms 1gbit": `f:4: the link between "b" and "a" is given twice`,
	} {
		if _, err := Parse("f", text, jobHosts); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestReadRefusesAHugeFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "sites")
	if err := os.WriteFile(name, make([]byte, largestFile+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(name); err == nil || !strings.Contains(err.Error(), "at most 16 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(goodFile)
	f.Add("\ufeffsite a [a-z]*\r\n")
	located := regexp.MustCompile(`^f:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse("f", text, jobHosts)
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Errorf("no line in %q", err)
			}
			return
		}
		for _, site := range m.Site {
			if site < 0 || site >= len(m.Names) || len(m.Links) != len(m.Names) {
				t.Errorf("got %+v", m)
			}
		}
	})
}
