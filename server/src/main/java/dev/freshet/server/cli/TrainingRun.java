package dev.freshet.server.cli;

import dev.freshet.server.Broker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * What {@code libexec/make-archive} watches to learn which classes a broker needs. In the current
 * folder it serves a client's round from a throwaway broker on loopback: once on an empty data
 * folder, and once more after a restart.
 */
public final class TrainingRun {
  private static final String SETTINGS =
      """
      listeners=PLAINTEXT://127.0.0.1:0
      freshet.http.listener=127.0.0.1:0
      group.initial.rebalance.delay.ms=0
      offsets.topic.num.partitions=1
      """;

  /** Generous, because the run has the lowest priority on a machine that may be busy. */
  private static final Duration TIMEOUT = Duration.ofMinutes(4);

  private TrainingRun() {}

  public static void main(String[] arguments) throws Exception {
    Path file = Files.writeString(Path.of("training.properties"), SETTINGS);
    List<String> words = List.of(file.toString(), "--override", "log.dirs=data");
    for (String topic : List.of("first", "second")) {
      try (Broker broker = StartCommand.start(words, new Semaphore(0));
          var client = BlockingClient.connect(broker.address(), TIMEOUT)) {
        new TrainingRound(client, topic).run();
        runHealthChecks(broker);
      }
    }
    System.exit(Main.run(List.of("--version")));
  }

  /** The tools that containers run every few seconds. */
  private static void runHealthChecks(Broker broker) {
    String server = "--bootstrap-server=127.0.0.1:" + broker.address().getPort();
    Main.run(List.of("broker-api-versions", server));
    Main.run(List.of("topics", "--list", server));
  }
}
