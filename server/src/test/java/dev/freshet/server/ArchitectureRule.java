package dev.freshet.server;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaModifier.SYNTHETIC;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import java.util.List;
import java.util.Set;

/** What holds for all of Freshet's main code. */
enum ArchitectureRule {
  IMPORTS_POINT_ONE_WAY(classes().should(new ImportOnlyFromBelow())),

  NO_PACKAGE_CYCLES(slices().matching("dev.freshet.(**)").should().beFreeOfCycles()),

  STORAGE_KNOWS_NEITHER_NETTY_NOR_KAFKA(
      noClasses()
          .that()
          .resideInAPackage("dev.freshet.storage..")
          .should()
          .dependOnClassesThat(resideInAnyPackage("io.netty..", "org.apache.kafka.."))),

  ONLY_THE_QUORUM_KNOWS_RATIS(
      noClasses()
          .that()
          .resideOutsideOfPackage("dev.freshet.server.quorum")
          .should()
          .dependOnClassesThat(resideInAPackage("org.apache.ratis.."))),

  ONLY_PROTOCOL_CLASSES_OF_KAFKA(
      noClasses()
          .should()
          .dependOnClassesThat(
              resideInAnyPackage("org.apache.kafka..", "kafka..").and(not(protocolClass())))),

  KAFKAS_RECORDS_ONLY_CARRY_BYTES(
      noClasses()
          .should()
          .callMethodWhere(
              describe(
                  "it reads records, allocating whatever a batch claims to need",
                  call ->
                      resideInAPackage("org.apache.kafka.common.record..")
                              .test(call.getTargetOwner())
                          && !Set.of("readableRecords", "buffer", "sizeInBytes")
                              .contains(call.getName())))),

  NO_TABLE_OF_ALL_KAFKA_APIS(
      noClasses()
          .should()
          .dependOnClassesThat(
              nameMatching("org\\.apache\\.kafka\\..*\\.(ApiKeys|ApiMessageType).*"))
          .because("they load every message class, which slows the start")),

  NO_STATIC_MUTABLE_FIELDS(
      fields()
          .that()
          .areStatic()
          .and()
          .doNotHaveModifier(SYNTHETIC)
          .should()
          .beFinal()
          .andShould()
          .notHaveRawType(mutableHolder())
          .because("many brokers can share one JVM"));

  @SuppressWarnings("ImmutableEnumChecker") // ArchUnit's rules never change.
  private final ArchRule rule;

  ArchitectureRule(ArchRule rule) {
    this.rule = rule;
  }

  void check(JavaClasses classes) {
    rule.check(classes);
  }

  private static DescribedPredicate<JavaClass> protocolClass() {
    return resideInAnyPackage(
            "org.apache.kafka.common.message..", "org.apache.kafka.common.protocol..")
        .or(nameMatching("org\\.apache\\.kafka\\.common\\.Uuid"))
        .or(nameMatching(".*\\.record\\.internal\\.((Base|Memory)Records|RecordsSend)"));
  }

  private static DescribedPredicate<JavaClass> mutableHolder() {
    return resideInAPackage("java.util.concurrent..")
        .and(not(nameMatching(".*(FieldUpdater|TimeUnit)")))
        .or(nameMatching("java\\.util\\.((Array|Linked|Hash|Tree)\\w*|Random|Properties)"))
        .or(nameMatching("java\\.lang\\.(StringBuilder|ThreadLocal)"));
  }

  /** Also fails for a package that has no place in the order yet. */
  private static final class ImportOnlyFromBelow extends ArchCondition<JavaClass> {
    private static final String ROOT = "dev.freshet.";

    /** From the top down. "server" is the package of Broker. */
    private static final List<String> LAYERS =
        List.of(
            "server.cli",
            "server",
            "server.network",
            "server.metrics",
            "server.console",
            "server.http",
            "server.controls",
            "server.api",
            "server.share",
            "server.group",
            "server.sharestate",
            "server.transaction",
            "server.coordinator",
            "server.replication",
            "server.partition",
            "server.quorum",
            "server.metadata",
            "server.advice",
            "server.client",
            "server.security",
            "server.config",
            "server.meter",
            "server.runtime",
            "storage");

    ImportOnlyFromBelow() {
      super("import only from their own layer and those after it in " + LAYERS);
    }

    @Override
    public void check(JavaClass origin, ConditionEvents events) {
      if (layerOf(origin) < 0) {
        events.add(SimpleConditionEvent.violated(origin, origin.getName() + " is in no layer"));
      }
      for (var dependency : origin.getDirectDependenciesFromSelf()) {
        int target = layerOf(dependency.getTargetClass());
        if (target >= 0 && target < layerOf(origin)) {
          events.add(SimpleConditionEvent.violated(dependency, dependency.getDescription()));
        }
      }
    }

    private static int layerOf(JavaClass type) {
      String name = type.getPackageName();
      for (int i = 0; i < LAYERS.size(); i++) {
        String layer = ROOT + LAYERS.get(i);
        if (name.equals(layer)
            || (!LAYERS.get(i).equals("server") && name.startsWith(layer + "."))) {
          return i;
        }
      }
      return -1;
    }
  }
}
