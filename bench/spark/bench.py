"""Times Black-Scholes and a sum over Parquet, by each route that Spark offers. Start it with ./run."""

import argparse
import math
import os
import statistics
import time

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

RATE, VOLATILITY = 0.02, 0.3
COEFFICIENTS = (0.31938153, -0.356563782, 1.781477937, -1.821255978, 1.330274429)


def black_scholes(spot, strike, years, ops):
    """The kernel's formula, for NumPy arrays and for Spark columns."""

    def cdf(d):
        k = 1 / (1 + 0.2316419 * abs_(d))
        p = COEFFICIENTS[-1]
        for c in reversed(COEFFICIENTS[:-1]):
            p = c + k * p
        w = 0.39894228 * exp(-0.5 * d * d) * k * p
        # With no branch, Spark computes each common part once.
        return 0.5 + sign(d) * (0.5 - w)

    sqrt, log, exp, abs_, sign = ops
    spread = VOLATILITY * sqrt(years)
    d = (log(spot / strike) + (RATE + VOLATILITY**2 / 2) * years) / spread
    return spot * cdf(d) - strike * exp(-RATE * years) * cdf(d - spread)


def with_numpy(*columns):
    return black_scholes(*(c.to_numpy() for c in columns), (np.sqrt, np.log, np.exp, np.abs, np.sign))


def total(frame, column):
    return frame.agg(F.sum(column)).first()[0]


def bare_scan(view):
    return lambda: total(spark.table(view), F.col("spot") + F.col("strike") + F.col("years"))


def sql(view):
    call = black_scholes(F.col("spot"), F.col("strike"), F.col("years"), (F.sqrt, F.log, F.exp, F.abs, F.signum))
    return lambda: total(spark.table(view), call)


def arrow_udf(view):
    udf = F.arrow_udf(lambda spot, strike, years: pa.array(with_numpy(spot, strike, years)), "float")
    return lambda: total(spark.table(view), udf("spot", "strike", "years"))


def map_in_arrow(view):
    def sums(batches):
        yield pa.record_batch({"sum": [sum((float(with_numpy(*b.columns).sum(dtype=np.float64)) for b in batches), 0.0)]})

    return lambda: total(spark.table(view).select("spot", "strike", "years").mapInArrow(sums, "sum double"), "sum")


def volley(view, kernel):
    return spark.read.format("volley").load(input=view, binary="pricer", kernel=kernel, rate=RATE, volatility=VOLATILITY)


def volley_reduce(view):
    book = volley(view, "worth")
    return lambda: book.select("worth").collect()[0][0]


def volley_map(view):
    priced = volley(view, "price")
    return lambda: total(priced, "call")


def volley_keeping_all(view):
    priced = volley(view, "price")
    return lambda: priced.write.format("noop").mode("append").save()


def sql_keeping_all(view):
    call = black_scholes(F.col("spot"), F.col("strike"), F.col("years"), (F.sqrt, F.log, F.exp, F.abs, F.signum))
    return lambda: spark.table(view).withColumn("call", call).write.format("noop").mode("append").save()


SCAN, SQL = ("bare scan", bare_scan), ("built-in SQL", sql)
REDUCE, MAP = ("Volley, reducing kernel", volley_reduce), ("Volley, kernel then sum()", volley_map)
MAP_IN_ARROW, ARROW_UDF = ("mapInArrow, NumPy", map_in_arrow), ("arrow_udf, NumPy", arrow_udf)


def compare(title, view, routes, seconds):
    """Prints each route's median. Routes take turns, so that all meet the same noise; each has the same time, or two runs."""
    queries = {name: make(view) for name, make in routes}
    answers = {name: query() for name, query in queries.items()}  # also the first warm-up
    sums = [answer for name, answer in answers.items() if name != SCAN[0] and answer is not None]
    if not all(math.isclose(s, sums[0], rel_tol=1e-5) for s in sums):
        raise SystemExit(f"{title}: the answers differ: {answers}")
    times = {name: [] for name in queries}
    while waiting := [name for name in queries if len(times[name]) < 2 or sum(times[name]) < seconds * arguments.effort]:
        for name in waiting:
            start = time.perf_counter()
            queries[name]()
            times[name].append(time.perf_counter() - start)
    # The JVMs are still warming up during the first half.
    medians = {name: statistics.median(runs[len(runs) // 2 :]) for name, runs in times.items()}
    base = next(median for name, median in medians.items() if name.startswith("Volley"))
    print(f"\n{title}")
    for name, median in medians.items():
        print(f"  {name:28}{median:7.3f} s {median / base:6.2f}x  ({len(times[name])} runs)", flush=True)


def write_quotes(name, rows, extra=0):
    def uniform(seed, low, high):
        return (low + F.rand(seed) * (high - low)).cast("float")

    columns = {"spot": uniform(1000, 5, 30), "strike": uniform(2000, 1, 100), "years": uniform(3000, 0.25, 10)}
    columns |= {f"extra{i}": F.col("id") + i for i in range(extra)}
    path = os.path.join(arguments.folder, name)
    spark.range(0, rows, 1, spark.sparkContext.defaultParallelism).withColumns(columns).drop("id").write.parquet(path)
    spark.read.parquet(path).createTempView(name)


def parquet():
    compare(f"{arguments.rows:,} rows of Parquet", "quotes", [REDUCE, MAP, SCAN, SQL, MAP_IN_ARROW, ARROW_UDF], 6)


def rows():
    spark.table("quotes").where("spot > 6").createTempView("filtered")
    compare("The same behind a filter, which makes Spark give rows", "filtered", [REDUCE, MAP, SCAN, SQL], 2.5)


def wide():
    count = arguments.rows // 10
    write_quotes("wide", count, extra=47)
    compare(f"{count:,} rows of 50 columns, 3 of them used", "wide", [REDUCE, MAP, SCAN, SQL], 1)
    compare("The same, with all 51 columns returned", "wide", [("Volley", volley_keeping_all), (SQL[0], sql_keeping_all)], 2)


def tiny():
    spark.range(0, 100_000, 1, 1000).selectExpr("float(5 + id % 25) spot", "float(1 + id % 99) strike", "float(1 + id % 9) years").createTempView("tiny")
    compare("1,000 partitions of 100 rows", "tiny", [REDUCE, SQL], 0)


parts = {part.__name__: part for part in (parquet, rows, wide, tiny)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", help="where the data goes")
parser.add_argument("--rows", type=int, default=20_000_000)
parser.add_argument("--effort", type=float, default=1, help="scales the time that each route is given")
parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
arguments = parser.parse_args()

# With any other limit, Spark measures an Arrow batch after every row.
spark = SparkSession.builder.config("spark.sql.execution.arrow.maxBytesPerBatch", 2**31 - 1).getOrCreate()
print(f"Spark {spark.version}, {spark.sparkContext.master}, {os.cpu_count()} CPUs")
write_quotes("quotes", arguments.rows)
for part in arguments.parts:
    parts[part]()
