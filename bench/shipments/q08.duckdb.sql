SELECT count(*), sum(len(stops)) FROM shipments WHERE array_contains(stops, 77)
