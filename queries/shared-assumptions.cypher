// Implicit premises that several texts take for granted, in the same words.
// $collection = ""
// $at_least = 2
// $limit = 100
MATCH (d:Document)-[:CONTAINS]->(:Unit)-[:PREMISE_OF]->(:Inference)<-[:WARRANTS]-(w:ImplicitPremise)
WHERE $collection IN ['', d.collection]
WITH toLower(w.text) AS assumption, count(DISTINCT d) AS documents
WHERE documents >= $at_least
RETURN assumption, documents
ORDER BY documents DESC, assumption
LIMIT $limit
