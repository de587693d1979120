SELECT count(DISTINCT shipment_id), count(DISTINCT address.zip) FROM shipments
