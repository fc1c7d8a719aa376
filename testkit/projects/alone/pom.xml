<?xml version="1.0" encoding="UTF-8"?>
<!-- No Kafka client, no Netty, no slf4j. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>projects</artifactId>
    <version>0</version>
  </parent>
  <artifactId>alone</artifactId>

  <properties>
    <packages>common|logging</packages>
  </properties>
</project>
