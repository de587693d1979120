"""Rows of every type, as SQL that Skep and Spark both take, and the formats that can hold them."""

import random

SCALARS = {
    "flag": "id % 3 = 0",
    "tiny": "CAST(id % 256 - 128 AS TINYINT)",
    "small": "CAST(id * 37 % 65536 - 32768 AS SMALLINT)",
    "medium": "CASE id WHEN 1 THEN -2147483648 WHEN 2 THEN 2147483647 ELSE hash(id) END",
    "large": "CASE id WHEN 1 THEN -9223372036854775808 WHEN 2 THEN 9223372036854775807 "
             "ELSE xxhash64(id) END",
    "steps": "id DIV 100 * 7",
    "single": "CAST(id / 8 AS FLOAT)",
    "wide": "CASE id WHEN 1 THEN DOUBLE('NaN') WHEN 2 THEN DOUBLE('-Infinity') ELSE id / 4D END",
    "cents": "CAST(hash(id) % 1000000 / 100 AS DECIMAL(9,2))",
    "money": "CAST(hash(id) / 7 AS DECIMAL(18,4))",
    "huge": "CAST(xxhash64(id % 50) AS DECIMAL(20,0)) * 1000000007.125",
    "kind": "elt(CAST(id % 4 + 1 AS INT), 'a', 'Größe 数据', 'x,y;z', 'a \"quoted\" word, and more')",
    "note": "concat('n', substr(md5(CAST(id AS STRING)), 1, CAST(id % 30 AS INT)))",
    "day": "CASE id WHEN 1 THEN DATE'1000-03-01' ELSE date_add(DATE'1960-01-01', INT(id * 3)) END",
    "moment": "CASE id WHEN 1 THEN TIMESTAMP'1969-12-31 23:59:58.5' "
              "WHEN 2 THEN TIMESTAMP'1200-02-03 04:05:06.789' "
              "ELSE timestamp_micros(hash(id) * 1000003L) END",
}
BINARY = {"raw": "unhex(substr(md5(CAST(id % 90 AS STRING)), 1, CAST(id % 8 * 2 + 2 AS INT)))"}
SPARK_ONLY = {
    "clock": "CAST(timestamp_micros(id * 99999999937) AS TIMESTAMP_NTZ)",
    "months": "make_ym_interval(0, INT(id) - 50)",
    "span": "make_dt_interval(INT(id) - 9, 1, 2, 3.25)",
}
NESTED = {
    "numbers": "slice(array(id, nullif(id % 7, 3), 8, NULL), 1, INT(id % 5))",
    "pairs": "IF(id % 5 = 0, map(), map('a', id, concat('k', id), nullif(id % 3, 0)))",
    "record": "named_struct('n', nullif(id % 4, 1), 'inner', IF(id % 6 = 0, NULL, "
              "named_struct('s', concat('text number ', id), 'd', 1.5)))",
    "deep": "array(named_struct('k', id, 'm', map('x', array(1, 2), 'y', NULL)), NULL)",
}
VARIANT = {"loose": "parse_json(IF(id % 9 = 0, '[1.5, null]', to_json(named_struct('n', id, "
                    "'tags', array('a'), 'inner', IF(id % 2 = 0, map(STRING(id), true), NULL)))))"}

EVERYTHING = {**SCALARS, **BINARY, **SPARK_ONLY, **NESTED}
HIVE = {**SCALARS, **BINARY, **NESTED}
FINITE = {name: value for name, value in {**SCALARS, **NESTED}.items() if name != "wide"}
SERDE = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"

# A table's storage clause, and the columns that it can hold.
FORMATS = {
    "parquet": ("USING parquet", EVERYTHING),
    "parquet_zstd": ("USING parquet OPTIONS (compression 'zstd')", SCALARS),
    "parquet_gzip": ("USING parquet OPTIONS (compression 'gzip')", SCALARS),
    "parquet_lz4": ("USING parquet OPTIONS (compression 'lz4_raw')", SCALARS),
    "parquet_plain": ("USING parquet OPTIONS (compression 'none')", {**EVERYTHING, **VARIANT}),
    "orc": ("USING orc", EVERYTHING),
    "orc_zlib": ("USING orc OPTIONS (compression 'zlib')", SCALARS),
    "orc_snappy": ("USING orc OPTIONS (compression 'snappy')", SCALARS),
    "orc_lz4": ("USING orc OPTIONS (compression 'lz4')", SCALARS),
    "orc_plain": ("USING orc OPTIONS (compression 'none')", EVERYTHING),
    "csv": ("USING csv OPTIONS (header 'true')", {**SCALARS, **SPARK_ONLY}),
    "csv_gzip": ("USING csv OPTIONS (compression 'gzip', sep ';')", SCALARS),
    "csv_lines": ("USING csv OPTIONS (multiLine 'true', escape '\"')",
                  {**SCALARS, "lines": "concat('a\\nb', id)"}),
    "json": ("USING json", EVERYTHING),
    "json_bzip2": ("USING json OPTIONS (compression 'bzip2')", SCALARS),
    "json_zstd": ("USING json OPTIONS (compression 'zstd')", SCALARS),
    "hive_text": ("STORED AS TEXTFILE", HIVE),
    "hive_escaped": ("ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\\\' "
                     "COLLECTION ITEMS TERMINATED BY ';' MAP KEYS TERMINATED BY ':'", HIVE),
    "hive_parquet": ("STORED AS PARQUET", HIVE),
    "hive_orc": ("STORED AS ORC", HIVE),
}


def query(columns, n_rows):
    """Each column is NULL in other rows."""
    values = [f"IF(id % {11 + index} = 7, NULL, {value}) AS {name}"
              for index, (name, value) in enumerate(columns.items())]
    return f"SELECT id, {', '.join(values)} FROM range({n_rows})"


def data_files(folder):
    return sorted(path for path in folder.rglob("*")
                  if path.is_file() and path.name[0] not in "._")


def damaged_copies(content, count, seed):
    """Half of the changes fall near the end, where footers are."""
    chance = random.Random(seed)
    for index in range(count):
        if index % 8 == 0:
            yield content[:chance.randrange(1, len(content))]
            continue
        copy = bytearray(content)
        for _ in range(chance.choice((1, 1, 2, 8))):
            reach = chance.choice((len(copy), min(len(copy), 3000)))
            place = len(copy) - 1 - chance.randrange(reach)
            copy[place] = chance.choice((0, 0x7f, 0xff, copy[place] ^ 1 << chance.randrange(8)))
        yield bytes(copy)
