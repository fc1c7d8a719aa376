# Three nodes, of which any one may fail. Programs on this machine connect to localhost:9092, 9093
# and 9094, other containers to kafka-1:19092, kafka-2:19092 and kafka-3:19092.
x-settings: &settings
  KAFKA_PROCESS_ROLES: broker,controller
  KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka-1:19093,2@kafka-2:19093,3@kafka-3:19093
  KAFKA_LISTENERS: HOST://:9092,DOCKER://:19092,CONTROLLER://:19093
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,DOCKER:PLAINTEXT,CONTROLLER:PLAINTEXT
  KAFKA_INTER_BROKER_LISTENER_NAME: DOCKER
  KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
  KAFKA_DEFAULT_REPLICATION_FACTOR: 3
  KAFKA_MIN_INSYNC_REPLICAS: 2
  KAFKA_CREATE_TOPICS: orders:6:3

services:
  kafka-1:
    image: freshet:local
    ports:
      - 127.0.0.1:9092:9092
    environment:
      <<: *settings
      KAFKA_NODE_ID: 1
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,DOCKER://kafka-1:19092
    volumes:
      - data-1:/var/lib/kafka/data

  kafka-2:
    image: freshet:local
    ports:
      - 127.0.0.1:9093:9092
    environment:
      <<: *settings
      KAFKA_NODE_ID: 2
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9093,DOCKER://kafka-2:19092
    volumes:
      - data-2:/var/lib/kafka/data

  kafka-3:
    image: freshet:local
    ports:
      - 127.0.0.1:9094:9092
    environment:
      <<: *settings
      KAFKA_NODE_ID: 3
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9094,DOCKER://kafka-3:19092
    volumes:
      - data-3:/var/lib/kafka/data

volumes:
  data-1:
  data-2:
  data-3:
