package spark_test

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/volley-hpc/volley/internal/spark/jar"
	"github.com/volley-hpc/volley/internal/spark/local"
)

var buildExamples = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", cluster.folder+"/", "../examples/spark/...").CombinedOutput()
})

// example returns the command for a program in examples/spark, on the shared Spark.
func (c client) example(name string, args ...string) *exec.Cmd {
	if output, err := buildExamples(); err != nil {
		c.Fatalf("%v\n%s", err, output)
	}
	command := exec.Command(filepath.Join(cluster.folder, name), args...)
	command.Env = append(os.Environ(), "SPARK_REMOTE="+cluster.address)
	return command
}

func (c client) prints(command *exec.Cmd, want string) {
	c.Helper()
	if got := c.output(command); !strings.HasSuffix(got, want) {
		c.Errorf("%s printed\n%s\nwant\n%s", command, got, want)
	}
}

func (c client) printsNear(command *exec.Cmd, format string, tolerance float64, want ...float64) {
	c.Helper()
	output, got := c.output(command), make([]any, len(want))
	for i := range got {
		got[i] = new(float64)
	}
	_, err := fmt.Sscanf(output, format, got...)
	for i := range got {
		if err != nil || math.Abs(*got[i].(*float64)-want[i]) > tolerance {
			c.Fatalf("%s printed\n%s\nwant about %v", command, output, want)
		}
	}
}

func TestTheExamples(t *testing.T) {
	c := shared(t)
	c.printsNear(c.example("pi", "-rounds", "20"), "by round: %f\nby partition: %f\n", 0.002, math.Pi, math.Pi)
	c.prints(c.example("vectoradd"), "100000 values: 4560, 4656, ..., 9604464\n")
	c.printsNear(c.example("kmeans"), "%f %f\n%f %f\n%f %f\n", 0.05, -10, 0, 0, 10, 10, 20)

	text := filepath.Join(t.TempDir(), "hamlet.txt")
	c.must(os.WriteFile(text, []byte("\ufeffTo be, or not to be:\r\nthat is the question. TO\r\n"), 0o600))
	c.prints(c.example("wordcount", "-top", "3", text), "      3 to\n      2 be\n      1 is\n")
}

// The exact formula gives 12.8216 for a spot and strike of 100 and one year, and 1.3766 for the other.
const priced = "dearest: spot 100.00, strike 100.00, 1.00 years: 12.8216\ntotal: 14198\n"

func (c client) quotes() (folder string) {
	folder = c.TempDir()
	c.exec("INSERT OVERWRITE DIRECTORY '" + folder + "' USING parquet" +
		" SELECT if(id % 2 = 0, 100F, 40F) AS spot, if(id % 2 = 0, 100F, 50F) AS strike, if(id % 2 = 0, 1F, 0.75F) AS years FROM range(2000)")
	return folder
}

// quick prepares a command that starts a Spark of its own.
func quick(command *exec.Cmd) *exec.Cmd {
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SPARK_REMOTE=") })
	command.Env = append(command.Env, "SPARK_LOCAL_IP=127.0.0.1", "JAVA_TOOL_OPTIONS="+quickJava)
	return command
}

func TestADriverStartsItsOwnSparkAndTakesItAlongWhenKilled(t *testing.T) {
	c := shared(t)
	c.workers() // skips without /proc
	mark := "VOLLEY_TEST_MARK=" + t.TempDir()
	descendants := func() (count int) {
		paths, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, path := range paths {
			if environment, _ := os.ReadFile(path); strings.Contains(string(environment), mark) {
				count++
			}
		}
		return count
	}
	driver := quick(c.example("pricer", c.quotes()))
	driver.Env, driver.Stderr, driver.Dir = append(driver.Env, mark, "SPARK_REMOTE="), os.Stderr, t.TempDir()
	stdout, err := driver.StdoutPipe()
	c.must(err)
	c.must(driver.Start())
	first, _ := bufio.NewReader(stdout).ReadString('\n')
	running := descendants()
	_, _ = driver.Process.Kill(), driver.Wait()
	if first == "" || !strings.HasPrefix(priced, first) || running < 2 {
		t.Errorf("the driver printed %q, with %d processes", first, running)
	}
	c.eventually("its Spark is gone", func() bool { return descendants() == 0 })
}

// submit returns the command for one of Spark's own programs, with the jar that users are given.
func (c client) submit(program string, args ...string) *exec.Cmd {
	path, err := local.Find()
	c.must(err)
	folder := c.TempDir()
	c.must(os.WriteFile(filepath.Join(folder, "volley.jar"), jar.Bytes, 0o600))
	command := quick(exec.Command(filepath.Join(filepath.Dir(path), program),
		append([]string{"--master", "local[1]", "--conf", "spark.ui.enabled=false", "--jars", "volley.jar"}, args...)...))
	command.Dir = folder
	return command
}

func TestFromPySpark(t *testing.T) {
	c := shared(t)
	script, err := filepath.Abs("../examples/spark/pricer/price.py")
	c.must(err)
	c.prints(c.submit("spark-submit", "--files", c.example("pricer").Path, script, c.quotes()), priced)
}

// The Scala shell can also call saveAsTable, which SQL cannot.
func TestFromScala(t *testing.T) {
	c := shared(t)
	shell := c.submit("spark-shell", "--conf", "spark.sql.catalogImplementation=in-memory")
	shell.Stdin = strings.NewReader(fmt.Sprintf(`sc.addFile(%q)
spark.read.parquet(%q).createTempView("quotes")
val options = Map("input" -> "quotes", "binary" -> "pricer", "kernel" -> "worth", "rate" -> "0.02", "volatility" -> "0.3")
println("total: " + spark.read.format("volley").options(options).load().first().getDouble(0).round)
for (name <- Seq("precious", "other")) spark.table("quotes").write.saveAsTable(name)
val worth = spark.read.format("volley").options(options + ("input" -> "precious")).load()
println(scala.util.Try(worth.write.mode("overwrite").saveAsTable("precious")))
worth.write.mode("overwrite").saveAsTable("other")
println("rows: " + spark.table("precious").count() + " and " + spark.table("other").count())
`, c.example("pricer").Path, c.quotes()))
	got := c.output(shell)
	for _, want := range []string{priced[strings.Index(priced, "total"):], "cannot overwrite a table", "rows: 2000 and 1\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("the shell printed\n%s\nwant %s", got, want)
		}
	}
}
