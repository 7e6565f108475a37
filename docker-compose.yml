# Neo4j with its Browser, and the engine. Set NEO4J_PASSWORD and KGREASON_TOKEN first.
name: kgreason

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it to a password of 8 characters or more, with no slash}
      NEO4J_server_memory_heap_max__size: 1g
      NEO4J_db_transaction_monitor_check_interval: 250ms
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 5s
      start_period: 2m

  engine:
    build: .
    restart: unless-stopped
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      KGREASON_STORE: bolt://neo4j:7687
      KGREASON_TOKEN: ${KGREASON_TOKEN:?set it to a long secret, which clients must send}
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - models:/home/kgreason/.cache
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/')"]
      interval: 10s
      start_period: 2m

volumes:
  graph:
  models:
