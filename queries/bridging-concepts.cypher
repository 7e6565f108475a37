// Concepts that explain links from the middle of a path.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(:Unit)-[:PREMISE_OF]->(i:Inference)-[:EXPLAINED_BY]->(p:Path)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
MATCH (p)-[step:THROUGH]->(c:Concept)
WHERE step.position > 0 AND step.position < size(p.relations)
RETURN c.name AS concept, count(DISTINCT i) AS links, count(DISTINCT d) AS documents
ORDER BY links DESC, concept
LIMIT $limit
