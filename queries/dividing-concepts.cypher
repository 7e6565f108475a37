// Concepts that one side names more than the other, counted in units.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(u:Unit)-[:MENTIONS]->(c:Concept)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
WITH DISTINCT c.name AS concept, u
WITH concept,
  sum(CASE u.role WHEN 'proponent' THEN 1 ELSE 0 END) AS proponent,
  sum(CASE u.role WHEN 'opponent' THEN 1 ELSE 0 END) AS opponent
WHERE proponent <> opponent
RETURN concept, proponent, opponent, abs(proponent - opponent) AS gap
ORDER BY gap DESC, concept
LIMIT $limit
