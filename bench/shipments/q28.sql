SELECT CASE WHEN weight IS NULL THEN 'unknown' WHEN weight < 100 THEN 'light' ELSE service END,
  sum(CASE WHEN pieces > 10 THEN price * pieces ELSE 0 END), sum(coalesce(weight, 0) / 2)
FROM shipments GROUP BY 1
