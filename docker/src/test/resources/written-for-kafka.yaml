# The habits of compose files for apache/kafka. Only the image's name is Freshet's.
services:
  kafka:
    image: freshet:local
    hostname: kafka
    ports:
      - 127.0.0.1:9092:9092
    environment:
      CLUSTER_ID: 4L6g3nShT-eMCtK--X86sw
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: CONTROLLER://:29093,PLAINTEXT_HOST://:9092,PLAINTEXT://:19092
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT_HOST://localhost:9092,PLAINTEXT://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,PLAINTEXT_HOST:PLAINTEXT
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:29093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /tmp/kraft-combined-logs
      KAFKA_HEAP_OPTS: -Xms256M -Xmx256M
      KAFKA_JMX_PORT: 9101
      KAFKA_LOG4J_ROOT_LOGLEVEL: WARN
    healthcheck:
      test: >
        nc -z localhost 9092 &&
        /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server localhost:9092 > /dev/null 2>&1
      interval: 1s
      timeout: 30s
      retries: 100

  init:
    image: freshet:local
    depends_on:
      kafka:
        condition: service_healthy
    working_dir: /opt/kafka/bin
    entrypoint: [/bin/sh, -ec]
    command:
      - |
        ./kafka-topics.sh --bootstrap-server kafka:19092 --list
        ./kafka-topics.sh --bootstrap-server kafka:19092 --create --if-not-exists --topic orders --partitions 3 --replication-factor 1
        echo seeded | kafka-console-producer --bootstrap-server PLAINTEXT://kafka:19092 --topic orders
