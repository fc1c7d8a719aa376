<?xml version="1.0" encoding="UTF-8"?>
<!-- The Netty before the broker's, with its native transports. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>projects</artifactId>
    <version>0</version>
  </parent>
  <artifactId>netty-4.1</artifactId>

  <properties>
    <packages>common|netty</packages>
    <libraries>netty-common-4.1.141.Final</libraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-all</artifactId>
      <version>4.1.141.Final</version>
    </dependency>
  </dependencies>
</project>
