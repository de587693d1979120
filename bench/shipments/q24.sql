SELECT count(*), sum(n) FROM (
  SELECT count(*) AS n FROM shipments GROUP BY sender_key, CAST(sent_at AS DATE), pieces) t
