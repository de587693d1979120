SELECT region, count(*), sum(price) FROM shipments JOIN senders USING (sender_key) GROUP BY region
