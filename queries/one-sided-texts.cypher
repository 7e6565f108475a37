// Texts that argue, but weigh no objection.
// $collection = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(:Unit)-[:PREMISE_OF]->(i:Inference)
WHERE $collection IN ['', d.collection]
WITH d, count(DISTINCT i) AS links,
  sum(CASE WHEN i.kind IN ['attack', 'undercut'] THEN 1 ELSE 0 END) AS objections
WHERE objections = 0
RETURN d.id AS document, d.source AS source, links
ORDER BY links DESC, document
LIMIT $limit
