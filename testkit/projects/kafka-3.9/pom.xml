<?xml version="1.0" encoding="UTF-8"?>
<!-- The last client of Kafka 3, and the last JUnit 5. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>projects</artifactId>
    <version>0</version>
  </parent>
  <artifactId>kafka-3.9</artifactId>

  <properties>
    <junit.version>5.14.5</junit.version>
    <packages>common|clients</packages>
    <libraries>kafka-clients-3.9.1 lz4-java-1.8.0 slf4j-api-1.7.36 snappy-java-1.1.10.5 zstd-jni-1.5.6-4</libraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>3.9.1</version>
    </dependency>
  </dependencies>
</project>
