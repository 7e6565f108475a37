// The knowledge paths and implicit premises behind each link, or behind one, such as i1.
// $collection = ""
// $document = ""
// $inference = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(u:Unit)-[:PREMISE_OF]->(i:Inference)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
  AND ($inference = '' OR i.id IN [$inference, d.id + '/' + $inference])
MATCH (i)-[r:EXPLAINED_BY|WARRANTS]-(e), (i)-[:SUPPORTS|ATTACKS|UNDERCUTS|REPHRASES]->(t)
RETURN i.id AS inference, u.text AS premise, i.kind AS kind, t.text AS target,
  CASE type(r) WHEN 'WARRANTS' THEN 'implicit premise' ELSE 'path' END AS evidence,
  e.text AS text, coalesce(e.score, e.relevance) AS score
ORDER BY inference, premise, evidence, score DESC, text
LIMIT $limit
