SELECT count(*), sum(gap) FROM (
  SELECT price - lag(price) OVER (PARTITION BY sender_key ORDER BY sent_at, shipment_id) AS gap
  FROM shipments) t WHERE gap > 0
