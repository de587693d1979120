SELECT max(running) FROM (
  SELECT sum(price) OVER (ORDER BY shipment_id ROWS 99 PRECEDING) AS running FROM shipments) t
