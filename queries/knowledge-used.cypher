// Which sources and relations the stored paths draw on.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(:Unit)-[:PREMISE_OF]->(:Inference)-[:EXPLAINED_BY]->(p:Path)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
WITH DISTINCT p
UNWIND range(0, size(p.relations) - 1) AS n
RETURN p.sources[n] AS source, p.relations[n] AS relation, count(*) AS steps
ORDER BY steps DESC, source, relation
LIMIT $limit
