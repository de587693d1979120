SELECT sender_key, sum(price) AS total, count(*) FROM shipments GROUP BY sender_key
ORDER BY total DESC, sender_key LIMIT 20
