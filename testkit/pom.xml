<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>freshet-testkit</artifactId>
  <name>Freshet testkit</name>
  <description>The broker inside a test's JVM, as one jar with no dependencies.</description>

  <properties>
    <excludedGroups>heavy</excludedGroups>
  </properties>

  <dependencies>
    <!-- Packed into the jar. Being optional, neither it nor its libraries reach a user's build. -->
    <dependency>
      <groupId>dev.freshet</groupId>
      <artifactId>freshet-server</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-testkit</artifactId>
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
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/assembly/jar.xml</descriptor>
              </descriptors>
              <appendAssemblyId>false</appendAssemblyId>
              <archive>
                <addMavenDescriptor>false</addMavenDescriptor>
                <manifestEntries>
                  <Automatic-Module-Name>dev.freshet.testkit</Automatic-Module-Name>
                </manifestEntries>
              </archive>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
          <classesDirectory>${project.build.directory}/${project.build.finalName}.jar</classesDirectory>
          <classpathDependencyExcludes>
            <exclude>dev.freshet:*</exclude>
          </classpathDependencyExcludes>
        </configuration>
        <executions>
          <!-- The tests use the finished jar, as a user's do. -->
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
