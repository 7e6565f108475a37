<?xml version="1.0" encoding="UTF-8"?>
<!-- What launch.py has Maven fetch: Neo4j Community (GPL-3.0) and its Browser. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>kgreason</groupId>
  <artifactId>graphdb</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>5.26.30</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId>
      <artifactId>neo4j-browser</artifactId>
      <version>5.24.0</version>
    </dependency>
  </dependencies>
</project>
