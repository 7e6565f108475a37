// Each text's thesis, and how many links support and attack it.
// $collection = ""
// $document = ""
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(t:Unit {kind: 'major_claim'})
WHERE $collection IN ['', d.collection] AND $document IN ['', d.id]
  AND NOT EXISTS { MATCH (t)-[:RESTATES]->(:Unit) }
RETURN d.id AS document, t.id AS unit, t.text AS thesis,
  COUNT { (t)<-[:SUPPORTS]-(:Inference) } AS supports,
  COUNT { (t)<-[:ATTACKS]-(:Inference) } AS attacks
ORDER BY document, unit
LIMIT $limit
