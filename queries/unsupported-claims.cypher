// Theses and claims that no reason supports.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(u:Unit)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
  AND u.kind IN ['major_claim', 'claim']
  AND NOT EXISTS { MATCH (:Inference)-[:SUPPORTS]->(u) }
  AND NOT EXISTS { MATCH (u)-[:RESTATES]->(:Unit) }
RETURN d.id AS document, u.id AS unit, u.kind AS kind, u.text AS claim
ORDER BY document, unit
LIMIT $limit
