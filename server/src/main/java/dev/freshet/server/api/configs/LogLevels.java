package dev.freshet.server.api.configs;

import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * A broker's log levels as read-only configs. slf4j can neither list loggers nor change one, so
 * these are the levels of the main packages, and of whatever was given its own at the start.
 */
final class LogLevels {
  private static final String PROPERTY = "org.slf4j.simpleLogger.log.";

  static final String FIXED =
      "Log levels are fixed while Freshet runs. Restart it with FRESHET_OPTS=-D"
          + PROPERTY
          + "LOGGER=LEVEL.";

  private static final String ROOT = "root";
  private static final byte SOURCE_OF_LOGGERS = 6;

  private LogLevels() {}

  static List<DescribeConfigsResourceResult> describe() {
    var names = new TreeSet<>(List.of(ROOT, "dev.freshet", "io.netty", "org.apache.ratis"));
    for (String key : System.getProperties().stringPropertyNames()) {
      if (key.startsWith(PROPERTY)) {
        names.add(key.substring(PROPERTY.length()));
      }
    }
    return names.stream()
        .map(
            name ->
                new DescribeConfigsResourceResult()
                    .setName(name)
                    .setValue(levelOf(name))
                    .setReadOnly(true)
                    .setConfigSource(SOURCE_OF_LOGGERS)
                    .setDocumentation(null))
        .toList();
  }

  private static String levelOf(String name) {
    Logger logger = LoggerFactory.getLogger(name.equals(ROOT) ? Logger.ROOT_LOGGER_NAME : name);
    return Stream.of(Level.TRACE, Level.DEBUG, Level.INFO, Level.WARN, Level.ERROR)
        .filter(logger::isEnabledForLevel)
        .map(Level::name)
        .findFirst()
        .orElse("OFF");
  }
}
