SELECT year(sent_at), month(sent_at), service, sum(price), stddev(weight), min(remark)
FROM shipments GROUP BY 1, 2, 3
