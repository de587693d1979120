SELECT count(*), sum(s.price), sum(d.capacity) FROM shipments s
FULL JOIN (SELECT * FROM depots WHERE capacity > 4000) d ON s.depot_id = d.depot_id
