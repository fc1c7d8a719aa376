<?xml version="1.0" encoding="UTF-8"?>
<!-- Small projects that use the installed testkit as a user's would. ./run runs them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>projects</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <modules>
    <module>alone</module>
    <module>kafka-2.8</module>
    <module>kafka-3.9</module>
    <module>kafka-4.4</module>
    <module>netty-4.1</module>
    <module>spring-boot</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <junit.version>6.1.3</junit.version>
    <!-- Each project compiles the shared tests that are in one of these packages. -->
    <packages>common</packages>
    <!-- The jars of LibrariesTest's libraries that the project would have without the testkit. -->
    <libraries/>
  </properties>

  <dependencies>
    <!-- First, so that any version that it asked for would win over a client's. -->
    <dependency>
      <groupId>dev.freshet</groupId>
      <artifactId>freshet-testkit</artifactId>
      <version>0.1.0-SNAPSHOT</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>${junit.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>../tests</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
        <configuration>
          <testIncludes>
            <include>%regex[(${packages})/.*]</include>
          </testIncludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.4</version>
        <configuration>
          <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
          <failIfNoTests>true</failIfNoTests>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <systemPropertyVariables>
            <libraries>${libraries}</libraries>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
