# One broker. Programs on this machine connect to localhost:9092, other containers to kafka:19092.
services:
  kafka:
    image: freshet:local
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,DOCKER://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,DOCKER:PLAINTEXT
      KAFKA_CREATE_TOPICS: orders:3:1,prices:1:1:compact
    volumes:
      - data:/var/lib/kafka/data

  # Your application goes here. This one sends a record and ends.
  app:
    image: freshet:local
    command: sh -c 'echo hello | kafka-console-producer.sh --bootstrap-server kafka:19092 --topic orders'
    depends_on:
      kafka:
        condition: service_healthy

volumes:
  data:
