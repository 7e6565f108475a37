// kgreason applies this before its first write, and `kgreason purge` drops it.
// Nothing is declared on :Document or :Concept, which a database may use for nodes of its own.
CREATE CONSTRAINT kgreason_id IF NOT EXISTS FOR (n:Kgreason) REQUIRE n.id IS UNIQUE;
CREATE INDEX kgreason_document IF NOT EXISTS FOR (n:Kgreason) ON (n.document);
CREATE INDEX kgreason_name IF NOT EXISTS FOR (n:Kgreason) ON (n.name);
CREATE INDEX kgreason_generation IF NOT EXISTS FOR ()-[r:RELATES]-() ON (r.generation);
