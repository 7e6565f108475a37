// What the knowledge graph says of a concept, surest first.
// $concept = "library"
// $limit = 100
MATCH (:Concept {name: $concept})-[r:RELATES]->(t:Concept)
RETURN r.relation AS relation, t.name AS tail, r.source AS source, r.score AS score
ORDER BY score DESC, relation, tail, source
LIMIT $limit
