SELECT count(*) FROM senders n WHERE NOT EXISTS (
  SELECT 1 FROM shipments s WHERE s.sender_key = n.sender_key AND s.price > 9000)
