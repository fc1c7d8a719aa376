package dev.freshet.compat.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.Uuid;

/** The two brokers that tests run against, and how each is launched. */
public enum BrokerKind {
  FRESHET {
    @Override
    List<String> defaultJvmOptions() {
      return List.of();
    }

    @Override
    List<ProcessBuilder> steps(Path properties, List<String> jvmOptions, Uuid formatAs) {
      var start =
          new ProcessBuilder(Checkout.launcher().toString(), "start", properties.toString());
      start.environment().put("JAVA_HOME", System.getProperty("java.home"));
      start.environment().put("FRESHET_OPTS", String.join(" ", jvmOptions));
      return List.of(start);
    }
  },

  KAFKA {
    /** These favour a quick start over peak speed. */
    @Override
    List<String> defaultJvmOptions() {
      return List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
    }

    @Override
    List<ProcessBuilder> steps(Path properties, List<String> jvmOptions, Uuid formatAs) {
      String file = properties.toString();
      var start = new ProcessBuilder(Checkout.java(jvmOptions, "kafka.Kafka", file));
      if (formatAs == null) {
        return List.of(start);
      }
      String[] arguments = {"format", "--cluster-id=" + formatAs, "--config", file};
      var format = Checkout.java(defaultJvmOptions(), "kafka.tools.StorageTool", arguments);
      return List.of(new ProcessBuilder(format), start);
    }
  };

  /** The broker that {@code -Dbroker} names. */
  public static BrokerKind selected() {
    return valueOf(System.getProperty("broker", "freshet").toUpperCase(Locale.ROOT));
  }

  abstract List<String> defaultJvmOptions();

  /**
   * The processes to run in turn. The last is the broker.
   *
   * @param formatAs the cluster id for an empty folder; null if the folder has been used
   */
  abstract List<ProcessBuilder> steps(Path properties, List<String> jvmOptions, Uuid formatAs);
}
