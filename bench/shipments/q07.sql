SELECT stop, count(*) FROM shipments LATERAL VIEW explode(stops) t AS stop GROUP BY stop
