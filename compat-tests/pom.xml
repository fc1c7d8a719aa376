<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>freshet-compat-tests</artifactId>
  <name>Freshet compat-tests</name>
  <description>Stock clients and tools against a broker process, and the benchmark.</description>

  <properties>
    <!-- The broker under test: freshet or kafka. -->
    <broker>freshet</broker>
    <!-- The tests to run, as a JUnit tag expression: -Dtags=clients, -Dtags=heavy. -->
    <tags>!clients &amp; !heavy</tags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-tools</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- Makes the certificates of the security tests. -->
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
      <version>1.87</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
      <scope>test</scope>
    </dependency>
    <!-- Drives the Chromium that is installed. -->
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>default-jar</id>
            <phase>none</phase>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <groups>${tags}</groups>
          <argLine>-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
          <systemPropertyVariables>
            <broker>${broker}</broker>
            <freshet.root>${project.basedir}/..</freshet.root>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <!-- These tests run the packaged broker, so they follow `package` and this module comes last. -->
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>kafka</id>
      <activation>
        <property>
          <name>broker</name>
          <value>kafka</value>
        </property>
      </activation>
      <properties>
        <excludedGroups>freshet-only</excludedGroups>
      </properties>
    </profile>
  </profiles>
</project>
