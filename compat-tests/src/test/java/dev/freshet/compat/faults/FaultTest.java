package dev.freshet.compat.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.FreshetOnly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Starts a {@link FaultRun}. It needs Linux, with util-linux and iproute2. */
@FreshetOnly
@Tag("heavy")
@Tag("faults")
class FaultTest {
  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS) // Each wait within the run has its own limit.
  void nothingIsLostRepeatedOrTakenBack() throws Exception {
    String seed = System.getProperty("seed", "1");
    String faults = System.getProperty("faults", "20");
    Path logs = Files.createDirectories(Checkout.root().resolve("compat-tests/target/faults"));
    List<String> options =
        List.of(
            "-Xmx1g",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Dfreshet.root=" + Checkout.root(),
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
            "-Dorg.slf4j.simpleLogger.logFile=" + logs.resolve("clients.log"));
    var command = Checkout.java(options, FaultRun.class.getName(), seed, faults, logs.toString());

    Process run = new ProcessBuilder(Network.enclose(command)).redirectErrorStream(true).start();
    var stopAtExit = new Thread(run::destroy);
    Runtime.getRuntime().addShutdownHook(stopAtExit);
    run.inputReader().lines().forEach(System.out::println);

    assertThat(run.waitFor()).as("the status of seed %s, with logs in %s", seed, logs).isZero();
  }
}
