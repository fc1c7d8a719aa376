<?xml version="1.0" encoding="UTF-8"?>
<!-- The client whose classes the broker uses too, with slf4j 2. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>projects</artifactId>
    <version>0</version>
  </parent>
  <artifactId>kafka-4.4</artifactId>

  <properties>
    <packages>common|clients|logging</packages>
    <libraries>kafka-clients-4.4.0 lz4-java-1.11.2 slf4j-api-2.0.20 slf4j-simple-2.0.20 snappy-java-1.1.10.7 zstd-jni-1.5.7-17</libraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.20</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>4.4.0</version>
    </dependency>
  </dependencies>
</project>
