// The concepts that the knowledge graph links to both of two others.
// $first = "library"
// $second = "school"
// $limit = 100
MATCH (:Concept {name: $first})-[a:RELATES]-(c:Concept)-[b:RELATES]-(:Concept {name: $second})
WHERE NOT c.name IN [$first, $second]
RETURN c.name AS concept, max(a.score * b.score) AS score
ORDER BY score DESC, concept
LIMIT $limit
