SELECT country, avg(weight), count(weight) FROM shipments s LEFT JOIN depots d
ON s.depot_id = d.depot_id GROUP BY country
