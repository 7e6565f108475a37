// The links that the model is least sure of: the first to check.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(u:Unit)-[:PREMISE_OF]->(i:Inference)-[:SUPPORTS|ATTACKS]->(t:Unit)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
  AND i.origin = 'model' AND i.confidence IS NOT NULL
RETURN i.id AS inference, u.text AS premise, i.kind AS kind, t.text AS target,
  i.confidence AS confidence
ORDER BY confidence, inference, premise
LIMIT $limit
