SELECT count(*) FROM shipments WHERE remark LIKE '%for a%gift' OR lower(remark) LIKE 'bulk%ff,%'
