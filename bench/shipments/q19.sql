SELECT gate, country, count(*) FROM scans JOIN depots USING (depot_id) GROUP BY gate, country
