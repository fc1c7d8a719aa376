package dev.freshet.server.config;

import static dev.freshet.server.config.BrokerSettings.LOG_DIR;
import static dev.freshet.server.config.BrokerSettings.LOG_DIRS;
import static dev.freshet.server.config.BrokerSettings.METADATA_LOG_DIR;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where a broker keeps its partitions and its metadata, as absolute paths. */
record DataFolders(List<Path> logs, Path metadata) {
  /** The user's data folder by the XDG rules, under which a relative path counts as unset. */
  static String byDefault(Map<String, String> environment) {
    String dataHome = environment.getOrDefault("XDG_DATA_HOME", "");
    if (dataHome.startsWith("/")) {
      return dataHome + "/freshet";
    }
    String home = environment.getOrDefault("HOME", "");
    return (home.isEmpty() ? System.getProperty("user.home") : home) + "/.local/share/freshet";
  }

  static DataFolders of(Values values) throws ConfigException {
    Optional<List<String>> plural = values.get(LOG_DIRS);
    String key = plural.isPresent() ? LOG_DIRS.name() : LOG_DIR.name();
    List<String> names = plural.orElse(values.get(LOG_DIR));
    if (names.isEmpty()) {
      throw ConfigException.invalid(key, "", "name at least one folder");
    }
    var logs = new ArrayList<Path>();
    for (String name : names) {
      Path folder = path(key, name);
      for (Path other : logs) {
        if (folder.startsWith(other) || other.startsWith(folder)) {
          throw ConfigException.invalid(
              key, String.join(",", names), "name each folder once, and none inside another");
        }
      }
      logs.add(folder);
    }
    Optional<String> metadata = values.get(METADATA_LOG_DIR);
    return new DataFolders(
        List.copyOf(logs),
        metadata.isPresent() ? path(METADATA_LOG_DIR.name(), metadata.get()) : logs.get(0));
  }

  private static Path path(String key, String name) throws ConfigException {
    if (name.startsWith("~") || name.startsWith("$") || name.startsWith("\"")) {
      throw ConfigException.invalid(
          key, name, "no shell reads this value. Write the path out, with no ~, $ or quotes");
    }
    for (int i = 0; i < name.length(); i++) {
      if (Character.isISOControl(name.charAt(i))) {
        throw ConfigException.invalid(
            key,
            name,
            "remove the control character. In a properties file, write a backslash as \\\\");
      }
    }
    try {
      return Path.of(name).toAbsolutePath().normalize();
    } catch (InvalidPathException e) {
      throw ConfigException.invalid(
          key, name, "use a path that this system can name; beyond ASCII it needs a UTF-8 locale");
    }
  }
}
