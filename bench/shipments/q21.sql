SELECT count(*) FROM shipments s
WHERE price > (SELECT 1.5 * avg(price) FROM shipments o WHERE o.depot_id = s.depot_id)
