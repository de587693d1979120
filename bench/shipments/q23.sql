SELECT depot_id, median(weight) AS middle FROM shipments GROUP BY depot_id
ORDER BY middle DESC, depot_id LIMIT 10
