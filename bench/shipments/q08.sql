SELECT count(*), sum(size(stops)) FROM shipments WHERE array_contains(stops, 77)
