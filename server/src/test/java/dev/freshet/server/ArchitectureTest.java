package dev.freshet.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

final class ArchitectureTest {
  /** The body of each class of a small program that breaks every rule. */
  private static final Map<String, String> OFFENDERS =
      Map.of(
          "dev.freshet.server.metadata.Upward", "dev.freshet.server.api.Downward above;",
          "dev.freshet.server.api.Downward", "dev.freshet.server.metadata.Upward below;",
          "dev.freshet.server.misc.Homeless", "org.apache.ratis.protocol.RaftPeer peer;",
          "dev.freshet.storage.UsesNetty", "io.netty.buffer.ByteBuf bytes;",
          "dev.freshet.storage.UsesKafka", "org.apache.kafka.common.Uuid id;",
          "dev.freshet.server.UsesClient", "org.apache.kafka.clients.admin.Admin admin;",
          "dev.freshet.server.Iterates",
              "Object all = org.apache.kafka.common.record.internal.MemoryRecords.EMPTY.records();",
          "dev.freshet.server.UsesApiKeys", "org.apache.kafka.common.protocol.ApiKeys key;",
          "dev.freshet.server.Counts", "static int count;",
          "dev.freshet.server.CountsAtomically",
              "static final java.util.concurrent.atomic.AtomicLong COUNT = null;");

  private static JavaClasses mainCode;
  private static JavaClasses offenders;

  @BeforeAll
  static void importClasses(@TempDir Path folder) throws IOException {
    mainCode =
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.freshet");

    var arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
    for (var offender : OFFENDERS.entrySet()) {
      int dot = offender.getKey().lastIndexOf('.');
      String name = offender.getKey().substring(dot + 1);
      String source =
          "package %s; public class %s { %s }"
              .formatted(offender.getKey().substring(0, dot), name, offender.getValue());
      arguments.add(Files.writeString(folder.resolve(name + ".java"), source).toString());
    }
    var compiler = ToolProvider.getSystemJavaCompiler();
    assertThat(compiler.run(null, null, null, arguments.toArray(String[]::new))).isZero();
    offenders = new ClassFileImporter().importPath(folder);
  }

  @ParameterizedTest
  @EnumSource
  void mainCodeKeepsTheRule(ArchitectureRule rule) {
    rule.check(mainCode);
  }

  @ParameterizedTest
  @CsvSource({
    "IMPORTS_POINT_ONE_WAY, Upward.above",
    "IMPORTS_POINT_ONE_WAY, Homeless is in no layer",
    "ONLY_THE_QUORUM_KNOWS_RATIS, Homeless.peer",
    "NO_PACKAGE_CYCLES, Downward.below",
    "STORAGE_KNOWS_NEITHER_NETTY_NOR_KAFKA, UsesNetty",
    "STORAGE_KNOWS_NEITHER_NETTY_NOR_KAFKA, UsesKafka",
    "ONLY_PROTOCOL_CLASSES_OF_KAFKA, UsesClient",
    "KAFKAS_RECORDS_ONLY_CARRY_BYTES, Iterates",
    "NO_TABLE_OF_ALL_KAFKA_APIS, UsesApiKeys",
    "NO_STATIC_MUTABLE_FIELDS, Counts.count",
    "NO_STATIC_MUTABLE_FIELDS, CountsAtomically.COUNT",
  })
  void theRuleCatchesItsOffender(ArchitectureRule rule, String offence) {
    assertThatThrownBy(() -> rule.check(offenders))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(offence);
  }
}
