// Replies that grant a reason, but deny that it bears on its target.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(u:Unit)-[:PREMISE_OF]->(i:Inference)-[:UNDERCUTS]->(cut:Inference)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
MATCH (p:Unit)-[:PREMISE_OF]->(cut)
RETURN i.id AS inference, u.text AS reply, p.text AS reason, cut.kind AS kind
ORDER BY inference, reply, reason
LIMIT $limit
