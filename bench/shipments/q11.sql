SELECT shipment_id, remark FROM shipments ORDER BY remark, shipment_id LIMIT 10 OFFSET 2000000
