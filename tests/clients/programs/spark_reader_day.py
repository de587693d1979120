"""Spark reads tables through its JDBC source, from each URL given, and prints them as JSON."""

import json
import sys

from pyspark.sql import SparkSession
from pyspark.sql.functions import col, md5

# Hive's driver has no getBytes, and Spark's JDBC source no types for the rest.
LEFT_OUT = "raw, numbers, pairs, record, months, span"


def work(spark, url):
    def read(**options):
        return spark.read.format("jdbc").options(
            url=url, driver="org.apache.hive.jdbc.HiveDriver", user="tester", **options).load()

    specimens = read(query=f"SELECT * EXCEPT ({LEFT_OUT}) FROM specimens").orderBy("id")
    parts = read(dbtable="(SELECT id FROM range(3000)) counted", partitionColumn="id",
                 lowerBound=0, upperBound=3000, numPartitions=3)
    wanted = (col("label").startswith("Zoë's") & (col("day") > "2020-01-01")
              & col("code").isin("abc", "x") & (col("moment") < "2021-01-01 00:00:00"))
    return {
        "specimens": [row.asDict() for row in specimens.collect()],
        "filtered": [row.id for row in specimens.where(wanted).collect()],
        "parts": [parts.rdd.getNumPartitions(), parts.count(), parts.groupBy().sum().first()[0]],
        "novel": read(dbtable="novels").select(md5("words")).first()[0],
    }


def main(urls):
    spark = (SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
             .config("spark.driver.bindAddress", "127.0.0.1").getOrCreate())
    days = [work(spark, url) for url in urls]
    print(json.dumps(days, default=str))


if __name__ == "__main__":
    main(sys.argv[1:])
