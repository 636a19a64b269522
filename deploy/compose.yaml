# One machine, to try the roles: one broker, so nothing here survives the loss of its disk.
#   export TOPICWIRE_TOKEN=... TOPICWIRE_READ_TOKEN=... GRAFANA_PASSWORD=...
#   docker compose -f deploy/compose.yaml up --build
name: topicwire

x-topicwire: &topicwire
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  stop_grace_period: 60s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  depends_on:
    kafka:
      condition: service_healthy
  environment:
    TOPICWIRE_TOKEN: ${TOPICWIRE_TOKEN:?set a token for the API}
    TOPICWIRE_READ_TOKEN: ${TOPICWIRE_READ_TOKEN:?set another token for readers and Prometheus}

services:
  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 20s
      timeout: 20s
      start_period: 60s

  publish:
    <<: *topicwire
    command: [publish, "kafka://kafka:19092/news", well-known]
    volumes: ["publish:/data"]

  analyse:
    <<: *topicwire
    command: [analyse, "kafka://kafka:19092/news", --listen, "0.0.0.0:8760"]

  track-1:
    <<: *topicwire
    command: [track, "kafka://kafka:19092/news", --listen, "0.0.0.0:8760", --advertise, "http://track-1:8760"]
    ports: ["127.0.0.1:8760:8760"]
    volumes: ["track-1:/data"]

  track-2:
    <<: *topicwire
    command: [track, "kafka://kafka:19092/news", --listen, "0.0.0.0:8760", --advertise, "http://track-2:8760"]
    ports: ["127.0.0.1:8761:8760"]
    volumes: ["track-2:/data"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    secrets: [read_token]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set a password for the admin of Grafana}
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/topicwire.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/topicwire.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/topicwire.json:ro

secrets:
  read_token:
    environment: TOPICWIRE_READ_TOKEN

volumes:
  kafka:
  prometheus:
  publish:
  track-1:
  track-2:
