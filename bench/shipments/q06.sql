SELECT address.city, count(*), max(price) FROM shipments WHERE address.zip < 30000
GROUP BY address.city ORDER BY 2 DESC, 1 LIMIT 10
