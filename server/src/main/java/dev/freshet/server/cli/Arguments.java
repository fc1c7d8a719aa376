package dev.freshet.server.cli;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ConfigFile;
import dev.freshet.server.config.HttpSettings;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What follows a command: {@code [FILE] [--override KEY=VALUE]...} and the command's own options,
 * in any order. A library for this would cost more time than the rest of the command line does.
 *
 * @param options the command's own options, by name
 */
record Arguments(@Nullable Path file, Map<String, String> overrides, Map<String, String> options) {
  private static final String OVERRIDE = "--override";

  /** Takes {@code --name VALUE} or {@code --name=VALUE} for each of {@code valued}. */
  static Arguments parse(List<String> words, Set<String> valued) throws UsageException {
    Path file = null;
    var overrides = new LinkedHashMap<String, String>();
    var options = new HashMap<String, String>();
    for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
      String word = rest.next();
      String name = word.split("=", 2)[0];
      if (name.equals(OVERRIDE)) {
        String setting = valueOf(name, word, rest);
        String[] keyAndValue = setting.split("=", 2);
        if (keyAndValue.length < 2 || keyAndValue[0].isBlank()) {
          throw new UsageException(OVERRIDE + " needs KEY=VALUE, not '" + setting + "'.");
        }
        overrides.put(keyAndValue[0].strip(), keyAndValue[1]);
      } else if (valued.contains(name)) {
        options.put(name, valueOf(name, word, rest));
      } else if (word.startsWith("-")) {
        throw new UsageException("This command has no option " + name + ".");
      } else if (file == null) {
        file = path(word);
      } else {
        throw new UsageException("Only one FILE is allowed; '" + word + "' is a second.");
      }
    }
    return new Arguments(file, overrides, options);
  }

  private static String valueOf(String name, String word, Iterator<String> rest)
      throws UsageException {
    if (word.length() > name.length()) {
      return word.substring(name.length() + 1);
    }
    if (!rest.hasNext()) {
      throw new UsageException(name + " needs a value.");
    }
    return rest.next();
  }

  private static Path path(String word) throws UsageException {
    try {
      return Path.of(word);
    } catch (InvalidPathException e) {
      throw new UsageException("FILE is not a path in this locale: " + e.getMessage() + ".");
    }
  }

  /** The settings of FILE, or else of the file that came with Freshet, with the overrides. */
  BrokerConfig brokerConfig() throws ConfigException {
    Map<String, String> settings;
    if (ContainerSettings.apply()) {
      settings = new ContainerSettings(System.getenv(), Path.of("/")).read(file, overrides);
    } else {
      Path shipped =
          Path.of(System.getProperty("freshet.home", "."), "config", "server.properties");
      settings = new LinkedHashMap<>(ConfigFile.read(file == null ? shipped : file));
      if (overrides.containsKey(HttpSettings.LISTENER.name())) {
        // Whoever names a port will call it, and must not reach another broker there.
        settings.remove(HttpSettings.PORT_FALLBACK.name());
      }
      settings.putAll(overrides);
    }
    String clusterId = System.getenv("CLUSTER_ID");
    if (clusterId != null) {
      settings.putIfAbsent("freshet.cluster.id", clusterId);
    }
    return BrokerConfig.parse(settings);
  }
}
