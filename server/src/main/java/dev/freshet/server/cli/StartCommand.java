package dev.freshet.server.cli;

import dev.freshet.server.Broker;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.runtime.StartupException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.slf4j.LoggerFactory;

/** {@code freshet start}: runs a broker until a signal stops it or a fatal error ends it. */
final class StartCommand {
  /** What Testcontainers and start scripts wait for in a container's log. */
  private static final String READY_IN_KAFKAS_WORDS =
      "In Kafka's words: Transitioning from RECOVERY to RUNNING. Kafka Server started.";

  private StartCommand() {}

  static int run(List<String> words) throws UsageException, ConfigException, StartupException {
    var stopRequests = new Semaphore(0);
    try (Broker broker = start(words, stopRequests)) {
      if (ContainerSettings.apply()) {
        HealthPort.open(Path.of("/tmp/freshet-health-port"), broker::probe);
        LoggerFactory.getLogger(StartCommand.class).info(READY_IN_KAFKAS_WORDS);
      }
      stopRequests.acquireUninterruptibly();
    } catch (StartupException e) {
      if (stopRequests.availablePermits() == 0) {
        throw e;
      }
      LoggerFactory.getLogger(StartCommand.class).info("{}", e.getMessage());
    }
    return Main.SUCCESS;
  }

  /** Starts a broker as this process's whole purpose. Each stop signal releases a permit. */
  static Broker start(List<String> words, Semaphore stopRequests)
      throws UsageException, ConfigException, StartupException {
    Preloading preloading = Preloading.start();
    Thread.setDefaultUncaughtExceptionHandler(StartCommand::onUncaught);
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> halt(error));
    StopSignals.handle(stopRequests::release);
    BrokerConfig config = Arguments.parse(words, Set.of()).brokerConfig();
    preloading.await();
    return Broker.start(config, () -> stopRequests.availablePermits() > 0, StartCommand::halt);
  }

  private static void onUncaught(Thread thread, Throwable error) {
    if (error instanceof Error) {
      halt(error);
    }
    LoggerFactory.getLogger(StartCommand.class).error("Thread {} failed", thread.getName(), error);
  }

  /** Closes nothing: the state in memory is suspect, and the next start recovers from the disk. */
  private static void halt(Throwable error) {
    try {
      LoggerFactory.getLogger(StartCommand.class).error("Stopping after a fatal error", error);
    } finally {
      Runtime.getRuntime().halt(Main.FAILURE);
    }
  }
}
