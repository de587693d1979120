SELECT count(*), sum(b.price) FROM shipments a JOIN shipments b ON a.shipment_id = b.shipment_id
WHERE a.pieces < 20
