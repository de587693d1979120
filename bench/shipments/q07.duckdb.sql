SELECT stop, count(*) FROM (SELECT unnest(stops) AS stop FROM shipments) GROUP BY stop
