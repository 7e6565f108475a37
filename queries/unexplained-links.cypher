// Links that have neither a knowledge path nor an implicit premise.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(u:Unit)-[:PREMISE_OF]->(i:Inference)-[:SUPPORTS|ATTACKS]->(t:Unit)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
  AND NOT EXISTS { MATCH (i)-[:EXPLAINED_BY]->(:Path) }
  AND NOT EXISTS { MATCH (:ImplicitPremise)-[:WARRANTS]->(i) }
RETURN i.id AS inference, u.text AS premise, i.kind AS kind, t.text AS target
ORDER BY inference, premise
LIMIT $limit
