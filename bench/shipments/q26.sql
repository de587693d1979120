SELECT sum(price) FROM (SELECT price, rank() OVER (PARTITION BY depot_id ORDER BY price DESC) AS r
  FROM shipments) t WHERE r <= 3
