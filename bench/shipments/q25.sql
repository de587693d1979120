SELECT rating, count(*) FROM senders n JOIN depots d
ON d.capacity BETWEEN n.rating * 90 AND n.rating * 90 + 1 WHERE n.region = 'region-3' GROUP BY rating
