SELECT count(*), count(DISTINCT depot_id) FROM scans WHERE day BETWEEN 700 AND 730
