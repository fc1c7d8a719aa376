package dev.freshet.compat.tools;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Finished;
import java.util.List;

/** Kafka's console tools, named after their scripts. */
enum Tool {
  ACLS("AclCommand"),
  BROKER_API_VERSIONS("BrokerApiVersionsCommand"),
  CLUSTER("ClusterTool"),
  CONFIGS("ConfigCommand"),
  CONSOLE_CONSUMER("consumer.ConsoleConsumer"),
  CONSOLE_PRODUCER("ConsoleProducer"),
  CONSUMER_GROUPS("consumer.group.ConsumerGroupCommand"),
  CONSUMER_PERF_TEST("ConsumerPerformance"),
  DELETE_RECORDS("DeleteRecordsCommand"),
  DUMP_LOG("DumpLogSegments"),
  FEATURES("FeatureCommand"),
  GET_OFFSETS("GetOffsetShell"),
  GROUPS("GroupsCommand"),
  LOG_DIRS("LogDirsCommand"),
  METADATA_QUORUM("MetadataQuorumCommand"),
  PRODUCER_PERF_TEST("ProducerPerformance"),
  TOPICS("TopicCommand"),
  TRANSACTIONS("TransactionsCommand");

  /** A quick start, and numbers printed the same way everywhere. */
  private static final List<String> JVM_OPTIONS =
      List.of(
          "-Xmx256m",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-Duser.language=en",
          "-Duser.country=US");

  private final String mainClass;

  Tool(String className) {
    this.mainClass = "org.apache.kafka.tools." + className;
  }

  /** Runs the tool against a broker. The arguments are words with spaces between them. */
  Finished run(BrokerProcess broker, String arguments) {
    return run(broker, arguments, "");
  }

  Finished run(BrokerProcess broker, String arguments, String input) {
    return runWithInput(
        input, ("--bootstrap-server " + broker.bootstrap() + " " + arguments).split(" ", 0));
  }

  /** Runs the tool with exactly these arguments. */
  Finished run(String... arguments) {
    return runWithInput("", arguments);
  }

  private Finished runWithInput(String input, String[] arguments) {
    return Finished.run(Checkout.java(JVM_OPTIONS, mainClass, arguments), input);
  }
}
