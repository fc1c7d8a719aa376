package dev.freshet.compat.tools;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Finished;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Kafka's console tools, named after their scripts. */
enum Tool {
  ACLS("AclCommand"),
  BROKER_API_VERSIONS("BrokerApiVersionsCommand"),
  CLIENT_METRICS("ClientMetricsCommand"),
  CLUSTER("ClusterTool"),
  CONFIGS("ConfigCommand"),
  CONSOLE_CONSUMER("consumer.ConsoleConsumer"),
  CONSOLE_PRODUCER("ConsoleProducer"),
  CONSOLE_SHARE_CONSUMER("consumer.ConsoleShareConsumer"),
  CONSUMER_GROUPS("consumer.group.ConsumerGroupCommand"),
  CONSUMER_PERF_TEST("ConsumerPerformance"),
  DELEGATION_TOKENS("DelegationTokenCommand"),
  DELETE_RECORDS("DeleteRecordsCommand"),
  DUMP_LOG("DumpLogSegments"),
  E2E_LATENCY("EndToEndLatency"),
  FEATURES("FeatureCommand"),
  GET_OFFSETS("GetOffsetShell"),
  GROUPS("GroupsCommand"),
  LEADER_ELECTION("LeaderElectionCommand"),
  LOG_DIRS("LogDirsCommand"),
  METADATA_QUORUM("MetadataQuorumCommand"),
  PRODUCER_PERF_TEST("ProducerPerformance"),
  REASSIGN_PARTITIONS("reassign.ReassignPartitionsCommand"),
  REPLICA_VERIFICATION("ReplicaVerificationTool"),
  SHARE_CONSUMER_PERF_TEST("ShareConsumerPerformance"),
  SHARE_GROUPS("consumer.group.ShareGroupCommand"),
  STREAMS_APPLICATION_RESET("StreamsResetter"),
  STREAMS_GROUPS("streams.StreamsGroupCommand"),
  TOPICS("TopicCommand"),
  TRANSACTIONS("TransactionsCommand"),
  VERIFIABLE_CONSUMER("VerifiableConsumer"),
  VERIFIABLE_PRODUCER("VerifiableProducer"),
  VERIFIABLE_SHARE_CONSUMER("VerifiableShareConsumer");

  /** A quick start, and numbers printed the same way everywhere. */
  static final List<String> JVM_OPTIONS =
      List.of(
          "-Xmx256m",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-Duser.language=en",
          "-Duser.country=US");

  final String mainClass;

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

  /** Starts a tool that never ends by itself, with all that it prints going to a file. */
  Process launch(Path output, String... arguments) throws IOException {
    return new ProcessBuilder(Checkout.java(JVM_OPTIONS, mainClass, arguments))
        .redirectErrorStream(true)
        .redirectOutput(output.toFile())
        .start();
  }

  private Finished runWithInput(String input, String[] arguments) {
    return Finished.run(Checkout.java(JVM_OPTIONS, mainClass, arguments), input);
  }
}
