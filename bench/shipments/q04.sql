SELECT service, count(DISTINCT sender_key), count(DISTINCT depot_id), avg(pieces) FROM shipments
GROUP BY service
