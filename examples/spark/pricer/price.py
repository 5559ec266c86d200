"""Prices the European calls in Parquet files with the Go kernels beside this script.

    CGO_ENABLED=0 go build -o pricer ./examples/spark/pricer
    go tool volley spark jar -o volley.jar
    spark-submit --jars volley.jar --files pricer examples/spark/pricer/price.py PATH

The files have the FLOAT columns spot, strike and years.
"""

import sys

from pyspark.sql import SparkSession

if len(sys.argv) != 2:
    sys.exit(__doc__)

spark = SparkSession.builder.getOrCreate()
spark.read.parquet(sys.argv[1]).createTempView("quotes")


def run(kernel):
    return spark.read.format("volley").load(input="quotes", binary="pricer", kernel=kernel, rate=0.02, volatility=0.3)


for q in run("price").orderBy("call", ascending=False).take(1):
    print(f"dearest: spot {q.spot:.2f}, strike {q.strike:.2f}, {q.years:.2f} years: {q.call:.4f}")
print(f"total: {run('worth').first().worth:.0f}")
