// The units that name a concept, and whose side they are on.
// $collection = ""
// $document = ""
// $concept = "library"
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(u:Unit)-[:MENTIONS]->(:Concept {name: $concept})
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
RETURN DISTINCT u.id AS unit, u.kind AS kind, u.role AS role, u.text AS text
ORDER BY unit
LIMIT $limit
