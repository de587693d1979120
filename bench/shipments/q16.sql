SELECT substr(remark, 1, 20) AS start, count(*) AS n FROM shipments GROUP BY 1
ORDER BY n DESC, start LIMIT 10
