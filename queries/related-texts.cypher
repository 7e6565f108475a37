// Pairs of texts whose theses name the same concepts.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(:Unit {kind: 'major_claim'})-[:MENTIONS]->(c:Concept)
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
MATCH (c)<-[:MENTIONS]-(:Unit {kind: 'major_claim'})<-[:CONTAINS]-(o:Document)
WHERE $collection IN ['', o.collection] AND (d.id < o.id OR (d.id = $document AND d.id <> o.id))
RETURN d.id AS document, o.id AS other, count(DISTINCT c.name) AS concepts
ORDER BY concepts DESC, document, other
LIMIT $limit
