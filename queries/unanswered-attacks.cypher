// Objections to the author's side that nothing attacks or undercuts in turn.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(u:Unit)-[:PREMISE_OF]->(i:Inference)-[:ATTACKS|UNDERCUTS]->(t)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
  AND coalesce(u.role, 'opponent') = 'opponent'
  AND NOT EXISTS { MATCH (:Inference)-[:UNDERCUTS]->(i) }
  AND NOT EXISTS { MATCH (:Inference)-[:ATTACKS]->(:Unit)-[:PREMISE_OF]->(i) }
RETURN d.id AS document, i.id AS inference, u.text AS objection, t.text AS target
ORDER BY document, inference, objection
LIMIT $limit
