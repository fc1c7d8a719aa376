<?xml version="1.0" encoding="UTF-8"?>
<!-- An old client with its old codecs, slf4j 1.7 with a binding, and an old JUnit 5. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>projects</artifactId>
    <version>0</version>
  </parent>
  <artifactId>kafka-2.8</artifactId>

  <properties>
    <junit.version>5.8.2</junit.version>
    <packages>common|clients|logging</packages>
    <libraries>kafka-clients-2.8.2 lz4-java-1.7.1 slf4j-api-1.7.30 slf4j-simple-1.7.30 snappy-java-1.1.8.1 zstd-jni-1.4.9-1</libraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>2.8.2</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.30</version>
    </dependency>
  </dependencies>
</project>
