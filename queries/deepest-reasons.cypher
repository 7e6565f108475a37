// The units that stand furthest from the thesis, along a chain of links.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(t:Unit {kind: 'major_claim'})
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
MATCH chain = (t)<-[:PREMISE_OF|SUPPORTS|ATTACKS|UNDERCUTS*2..16]-(u:Unit)
WITH u, min(size([node IN nodes(chain) WHERE node:Inference])) AS links
RETURN u.id AS unit, u.text AS text, links
ORDER BY links DESC, unit
LIMIT $limit
