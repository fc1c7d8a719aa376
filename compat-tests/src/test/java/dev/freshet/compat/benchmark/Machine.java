package dev.freshet.compat.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Where the figures are measured. */
final class Machine {
  /** The script points the temporary folder, where brokers keep their data, at the chosen disk. */
  static final Path DATA_FOLDER = Path.of(System.getProperty("java.io.tmpdir"));

  private Machine() {}

  /** JVM options for an experiment. The report names them. */
  static String extraFreshetOptions() {
    return System.getenv().getOrDefault("FRESHET_OPTS", "");
  }

  /** Has the kernel write out its dirty pages now, instead of during the next measurement. */
  static void settleDisk() throws Exception {
    var sync = new ProcessBuilder("sync", "--file-system", DATA_FOLDER.toString());
    assertThat(sync.inheritIO().start().waitFor()).as("the exit status of sync").isZero();
  }

  static String describe() throws IOException {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return String.format(
        Locale.ROOT,
        "%d cores (%s, %s), %.0f GiB of memory, %s, %s %s, %s %s.%s",
        system.getAvailableProcessors(),
        processorModel(),
        system.getArch(),
        system.getTotalMemorySize() / (double) (1 << 30),
        Files.getFileStore(DATA_FOLDER).type(),
        system.getName(),
        system.getVersion(),
        System.getProperty("java.vm.name"),
        Runtime.version(),
        extraFreshetOptions().isEmpty()
            ? ""
            : " Freshet ran with `" + extraFreshetOptions() + "`.");
  }

  /** On Arm, /proc/cpuinfo has no model name. */
  private static String processorModel() throws IOException {
    var lscpu = new ProcessBuilder("lscpu");
    lscpu.environment().put("LC_ALL", "C");
    try (var output = lscpu.start().inputReader(UTF_8)) {
      return output
          .lines()
          .filter(line -> line.startsWith("Model name:"))
          .map(line -> line.substring("Model name:".length()).strip())
          .findFirst()
          .orElse("unknown model");
    }
  }
}
