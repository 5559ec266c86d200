package spark_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/spark/testjobs"
	"github.com/volley-hpc/volley/spark"
)

// A null divisor is stored as 0, which the kernel must never see.
const divisions = `SELECT id, id * 7 AS N, if(id % 1000 = 1 AND id < 30000, null, id % 9 + 1) AS d, concat('row ', id) AS label,
	array(named_struct('a', id, 'b', map('k', 1.5))) AS nested FROM range(0, 80000, 1, 2)`

func TestWrittenSlicesAreColumnsBesideTheInputs(t *testing.T) {
	shared(t).eachInput(divisions, func(c client) {
		c.view("kernel 'divide'")
		const digest = "SELECT count(*) AS rows, bit_xor(xxhash64(id, N, d, label, to_json(nested), quotient, remainder)) AS hash FROM "
		const expected = "(SELECT *, n DIV d AS quotient, n % d AS remainder FROM t)"
		c.same(digest+"v", digest+expected)
		c.same("SELECT * FROM v ORDER BY id LIMIT 3", "SELECT * FROM "+expected+" ORDER BY id LIMIT 3")
		c.same("SELECT sum(remainder) AS s, count(remainder) AS c FROM v", "SELECT sum(n % d) AS s, count(d) AS c FROM t")
		c.same("SELECT count(*) FROM v", "SELECT count(*) FROM t")
	})
}

func TestRenamedAndReorderedColumnsKeepTheirValues(t *testing.T) {
	c := shared(t)
	c.parquet("SELECT id + 1 AS a, id * 100 AS b, id AS `odd``.name` FROM range(5000)")
	c.exec("CREATE OR REPLACE TEMP VIEW renamed AS SELECT `odd``.name`, b AS n, a AS d, a AS again FROM t")
	c.must(c.CreateView(c.Context(), "v", "volley", spark.Options{"Input": "renamed", "KERNEL": "divide", "block_rows": "1000"}))
	c.same("SELECT quotient, again, `odd``.name` FROM v ORDER BY 2", "SELECT b DIV a AS quotient, a AS again, `odd``.name` FROM t ORDER BY 2")
}

func TestUnusedColumnsAreNotRead(t *testing.T) {
	c := shared(t)
	c.input("SELECT id AS n, 2L AS d, raise_error('read') AS unused FROM range(10)")
	c.view("kernel 'divide'")
	c.same("SELECT sum(quotient + n) AS s FROM v", "SELECT 65L AS s")
}

func TestEveryNumericType(t *testing.T) {
	shared(t).eachInput(`SELECT id, id % 3 = 0 AS b, tinyint(id % 100) AS i8, smallint(id) AS i16, int(id) AS i32, id << 40 AS i64,
		float(id / 8 + 1) AS f32, id / 3 + 1 AS f64, smallint(id % 256) AS u8, int(id) AS u16, nullif(id, 7) AS u32, CAST(id AS DECIMAL(20, 0)) AS u64,
		named_struct('re', float(id + 1), 'im', 2F) AS z FROM range(0, 5000, 1, 1)`, func(c client) {
		c.view("kernel 'signed'")
		c.same("SELECT b, i8, i16, i32, i64, f32, f64 FROM v",
			"SELECT NOT b AS b, -i8 AS i8, -i16 AS i16, -i32 AS i32, -i64 AS i64, -f32 AS f32, -f64 AS f64 FROM t")
		c.view("kernel 'unsigned'")
		c.same("SELECT u8, u16, u32, u64, z FROM v WHERE id != 7", `SELECT 255S - u8 AS u8, 65535 - u16 AS u16, 4294967295 - u32 AS u32,
			18446744073709551615 - u64 AS u64, named_struct('re', -z.re, 'im', -z.im) AS z FROM t WHERE id != 7`)
		c.same("SELECT u8, u64, z FROM v WHERE id = 7", "SELECT null AS u8, null AS u64, null AS z")
	})
}

func TestDatesAndTimestamps(t *testing.T) {
	shared(t).eachInput("SELECT DATE'2024-02-27' + int(id) AS day, TIMESTAMP_NTZ'2024-02-28 10:11:12.5' AS at FROM range(0, 4, 1, 1)", func(c client) {
		c.view("kernel 'delay', by.days '2', by.start '2024-03-01'")
		c.same("SELECT *, typeof(at) AS a, typeof(due) AS d, typeof(midnight) AS m FROM v", `SELECT day, at + INTERVAL 2 DAYS AS at,
			greatest(day + 2, DATE'2024-03-01') AS due, TIMESTAMP'2024-02-28' AS midnight, 'timestamp_ntz' AS a, 'date' AS d, 'timestamp' AS m FROM t`)
	})
}

func TestReductions(t *testing.T) {
	shared(t).eachInput(`SELECT if(id % 11 = 0, null, id % 30011) AS n, nullif(concat('key ', id % 5), 'key 3') AS word, id % 20011 AS many,
		element_at(array(0D, -0D, double('NaN')), int(id % 3 + 1)) AS zero, CAST(id % 2 - 1 AS DECIMAL(30, 2)) AS big FROM range(0, 80000, 1, 2)`, func(c client) {
		c.view("kernel 'stats'")
		c.same("SELECT * FROM v", "SELECT count(n) AS count, sum(n) AS sum FROM t")
		c.view("kernel 'stats', group_by 'WORD, zero, big'")
		c.same("SELECT * FROM v ORDER BY 1, 2, 3", "SELECT word, zero, big, count(n) AS count, sum(n) AS sum FROM t GROUP BY ALL ORDER BY 1, 2, 3")
		c.view("kernel 'least', group_by 'many'")
		const digest = "SELECT count(*), bit_xor(xxhash64(many, least)) AS hash FROM "
		c.same(digest+"v", digest+"(SELECT many, min(n) AS least FROM t WHERE n IS NOT NULL GROUP BY many)")
		c.view("kernel 'greatest'")
		c.same("SELECT * FROM v", "SELECT n AS value, monotonically_increasing_id() AS at FROM t ORDER BY 1 DESC, 2 LIMIT 1")
	})
}

func TestAReductionOfNothingIsZero(t *testing.T) {
	c := shared(t)
	for _, nothing := range []string{"SELECT id AS n FROM range(0)", "SELECT bigint(null) AS n FROM range(5)"} {
		c.input(nothing)
		c.view("kernel 'least'")
		c.same("SELECT * FROM v", "SELECT 0L AS least")
		c.view("kernel 'least', group_by 'n'")
		c.same("SELECT count(*) AS c FROM v", "SELECT 0L AS c")
	}
}

func TestViewsComposeWithJoinsAndEachOther(t *testing.T) {
	c := shared(t)
	c.input("SELECT id % 100 AS k, sum(id) AS n, count(*) AS d FROM range(1000) GROUP BY 1")
	c.view("kernel 'divide'")
	c.exec("CREATE OR REPLACE TEMP VIEW w USING volley OPTIONS (input 'v', kernel 'stats', group_by 'd')")
	c.same("SELECT sum(a.quotient + b.quotient + w.count) AS s FROM v a JOIN v b USING (k) JOIN w ON w.d = a.d", "SELECT sum(2 * (n DIV d) + 100) AS s FROM t")
	c.exec("CACHE TABLE v")
	c.same("SELECT sum(quotient) + (SELECT sum(sum) FROM w) AS s FROM v", "SELECT sum(n DIV d + n) AS s FROM t")
	c.exec("UNCACHE TABLE v")

	c.input("SELECT id AS n, 1L AS d FROM range(9) WHERE raise_error('ran') IS NULL DISTRIBUTE BY n")
	c.view("kernel 'divide'")
	c.exec("EXPLAIN SELECT * FROM v")
}

func TestAFaultHasItsGoLine(t *testing.T) {
	c := shared(t)
	c.input("SELECT nullif(id, 3) AS n, id - 40000 AS d FROM range(0, 50000, 1, 1)")
	c.view("kernel 'divide'")
	err := c.Exec(c.Context(), "SELECT sum(quotient) FROM v")
	want := volley.Fault{Kernel: "divide", File: "github.com/volley-hpc/volley/internal/spark/testjobs/kernels.go", Line: testjobs.QuotientLine,
		Item: volley.Index{X: 40000}, Message: "runtime error: integer divide by zero"}
	if fault, ok := errors.AsType[*volley.Fault](err); !ok || *fault != want || err.Error() != "spark: "+want.Error()+" (in partition 0)" {
		t.Errorf("got %v, want %v", err, &want)
	}
}

func TestMistakesAreNamedWhenTheViewIsMade(t *testing.T) {
	c := shared(t)
	c.input("SELECT id AS n, 1D AS x, 'a' COLLATE UTF8_LCASE AS word FROM range(3)")
	for options, want := range map[string]string{
		"kernel 'divide'":                    "no column is named d",
		"kernel 'total'":                     "column x is DOUBLE",
		"kernel 'stats', group_by 'word'":    "collation",
		"kernel 'stats', binary '/bin/true'": "not a path",
		"kernel 'stats', binary 'absent'":    "no binary named 'absent'",
	} {
		c.fails(c.tryView(options), want)
	}
	c.fails(c.CreateView(c.Context(), "v", "volley", spark.Options{"kernel": "stats"}), "option input is missing")
	c.fails(c.CreateView(c.Context(), "v", "volley", spark.Options{"input": "absent", "kernel": "stats"}), "TABLE_OR_VIEW_NOT_FOUND")

	c.input("SELECT id AS N FROM range(3)")
	c.exec("SET spark.sql.caseSensitive = true")
	defer c.exec("RESET spark.sql.caseSensitive")
	c.fails(c.tryView("kernel 'stats'"), "no column is named n")
}

func TestABinaryForAnotherMachineIsNamed(t *testing.T) {
	for platform, header := range map[string]string{
		"linux/riscv64": "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xf3\x00",
		"windows":       "MZ",
	} {
		path := filepath.Join(t.TempDir(), "other")
		shared(t).must(os.WriteFile(path, []byte(header), 0o600))
		c := separate(t, spark.Config{Worker: path})
		c.input("SELECT 1L AS n")
		c.fails(c.tryView("kernel 'stats'"), "is for "+platform, "GOARCH=")
	}
}

func TestTheInputCannotBeOverwritten(t *testing.T) {
	c := shared(t)
	c.exec("CREATE TABLE precious USING parquet LOCATION " + spark.Quote(t.TempDir()) + " AS SELECT 1F AS x, 2F AS y")
	defer c.exec("DROP TABLE precious")
	c.input("SELECT * FROM precious")
	c.view("kernel 'saxpy', a '3'")
	c.exec("CREATE OR REPLACE TEMP VIEW w USING volley OPTIONS (input 'v', kernel 'saxpy', a '1')")
	for _, view := range []string{"v", "w"} {
		c.fails(c.Exec(c.Context(), "INSERT OVERWRITE precious SELECT * FROM "+view), "cannot overwrite")
	}
	c.exec("INSERT INTO precious SELECT * FROM v")
	c.same("SELECT y FROM precious ORDER BY y", "VALUES (2F), (5F) AS t(y)")
}

func TestAViewFollowsWritesToItsTable(t *testing.T) {
	c := shared(t)
	for _, layout := range []string{"", "PARTITIONED BY (p)"} {
		c.exec("CREATE TABLE growing (n BIGINT, p INT) USING parquet " + layout + " LOCATION " + spark.Quote(t.TempDir()))
		c.input("SELECT * FROM growing WHERE p > 0")
		c.view("kernel 'stats'")
		for _, write := range []string{"INTO growing VALUES (1, 1)", "INTO growing VALUES (20, 1), (300, 2)", "OVERWRITE growing VALUES (4000, 3)"} {
			c.exec("INSERT " + write)
			c.same("SELECT sum FROM v", "SELECT sum(n) AS sum FROM t")
		}
		c.fails(c.Exec(c.Context(), "INSERT OVERWRITE growing SELECT sum, 1 FROM v"), "cannot overwrite")
		c.exec("DROP TABLE growing")
	}
}
