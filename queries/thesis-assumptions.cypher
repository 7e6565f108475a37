// What the direct reasons for each thesis take for granted.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(t:Unit {kind: 'major_claim'})<-[:SUPPORTS]-(i:Inference)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
MATCH (i)<-[:WARRANTS]-(w:ImplicitPremise)
RETURN i.id AS inference, t.text AS thesis, w.text AS assumption, w.score AS score
ORDER BY inference, score DESC, assumption
LIMIT $limit
