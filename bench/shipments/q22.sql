SELECT count(*) FROM (SELECT depot_id, pieces FROM shipments WHERE service = 'gift'
  EXCEPT SELECT depot_id, pieces FROM shipments WHERE service <> 'gift') t
