package dev.freshet.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ConfigFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A broker's settings in the image, by the conventions of apache/kafka's. Variables become entries
 * of a map and pass through no shell and no file, so a value cannot become anything else.
 */
final class ContainerSettings {
  private static final String PREFIX = "KAFKA_";
  private static final String BITNAMI_PREFIX = "KAFKA_CFG_";
  private static final String LISTENERS = "listeners";
  private static final String ADVERTISED = "advertised.listeners";
  private static final int MAX_PASSWORD_BYTES = 4096;

  /** For the JVM, for Kafka's log, or set by Kubernetes for a service that is called kafka. */
  private static final Pattern NO_SETTING =
      Pattern.compile(
          "KAFKA_(VERSION|(.*_)?OPTS|JMX_.*|(TOOLS_)?LOG4J_.*|PORT(_.*)?|SERVICE_(HOST|PORT).*)");

  /** Keys as the variables of other images spell them, and as Freshet does. */
  private static final Map<String, String> RENAMED =
      Map.of("create.topics", "freshet.initial.topics", "kraft.cluster.id", "freshet.cluster.id");

  /** Where other images keep data. Ours has no such folder, so if one is there it was mounted. */
  private static final List<String> FOREIGN_DATA =
      List.of("tmp/kraft-combined-logs", "tmp/kafka-logs", "bitnami/kafka", "bitnami");

  private final Map<String, String> environment;
  private final Path root;

  ContainerSettings(Map<String, String> environment, Path root) {
    this.environment = new TreeMap<>(environment);
    this.root = root;
  }

  /** Whether this process runs in the image. */
  static boolean apply() {
    return "true".equals(System.getenv("FRESHET_IN_CONTAINER"));
  }

  /** The file's settings, or the mounted file's, under the variables, under the overrides. */
  Map<String, String> read(@Nullable Path file, Map<String, String> overrides)
      throws ConfigException {
    Path mounted = root.resolve("mnt/shared/config/server.properties");
    Map<String, String> settings = new TreeMap<>();
    if (file != null || Files.exists(mounted)) {
      settings.putAll(ConfigFile.read(file == null ? mounted : file));
    }
    addVariables(settings, BITNAMI_PREFIX);
    addVariables(settings, PREFIX);
    RENAMED.forEach(
        (theirs, ours) -> {
          String value = settings.remove(theirs);
          if (value != null) {
            settings.put(ours, value);
          }
        });
    addSecrets(settings);
    settings.putAll(overrides);
    addDefaults(settings);
    return settings;
  }

  private void addVariables(Map<String, String> settings, String prefix) {
    environment.forEach(
        (name, value) -> {
          if (name.startsWith(prefix)
              && name.startsWith(BITNAMI_PREFIX) == prefix.equals(BITNAMI_PREFIX)
              && !NO_SETTING.matcher(name).matches()) {
            String key = name.substring(prefix.length()).toLowerCase(Locale.ROOT);
            settings.put(key.replace('_', '.').replace("...", "-").replace("..", "_"), value);
          }
        });
  }

  /** Stores, and files that hold their passwords, are named relative to one folder. */
  private void addSecrets(Map<String, String> settings) throws ConfigException {
    Path secrets = root.resolve("etc/kafka/secrets");
    for (String subject : List.of("ssl.keystore", "ssl.key", "ssl.truststore")) {
      String store = settings.remove(subject + ".filename");
      if (store != null && !store.isBlank()) {
        settings.put(subject + ".location", secrets.resolve(store.strip()).toString());
      }
      String credentials = settings.remove(subject + ".credentials");
      if (credentials != null && !credentials.isBlank()) {
        settings.put(
            subject + ".password", password(secrets.resolve(credentials.strip()), subject));
      }
    }
  }

  /** The message leaves the file's name out, since people put the password itself there. */
  private static String password(Path file, String subject) throws ConfigException {
    String variable = PREFIX + subject.toUpperCase(Locale.ROOT).replace('.', '_') + "_CREDENTIALS";
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_PASSWORD_BYTES + 1);
      if (bytes.length > MAX_PASSWORD_BYTES) {
        throw new ConfigException(variable + " names a file that is too long for a password.");
      }
      return new String(bytes, UTF_8).replace("\uFEFF", "").strip();
    } catch (IOException e) {
      throw new ConfigException(
          variable + " must name a file in /etc/kafka/secrets that the container's user can read.");
    }
  }

  private void addDefaults(Map<String, String> settings) {
    for (String key : List.of(LISTENERS, ADVERTISED, "log.dirs", "log.dir")) {
      settings.computeIfPresent(key, (unused, value) -> value.isBlank() ? null : value);
    }
    if (!settings.containsKey(LISTENERS)) {
      String advertised = settings.computeIfAbsent(ADVERTISED, key -> "PLAINTEXT://localhost:9092");
      settings.put(LISTENERS, advertised.replaceAll("://[^,]*:", "://0.0.0.0:"));
    }
    if (!settings.containsKey("log.dir")) {
      settings.putIfAbsent("log.dirs", dataFolder().toString());
    }
    settings.putIfAbsent("group.initial.rebalance.delay.ms", "0");
    settings.putIfAbsent("group.streams.initial.rebalance.delay.ms", "0");
  }

  private Path dataFolder() {
    for (String folder : FOREIGN_DATA) {
      if (Files.isDirectory(root.resolve(folder))) {
        return root.resolve(folder);
      }
    }
    return root.resolve("var/lib/kafka/data");
  }
}
