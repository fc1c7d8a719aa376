package dev.freshet.server.cli.tools;

import dev.freshet.server.config.ConfigException;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The tools, each named after Kafka's script without its {@code kafka-} and {@code .sh}. */
public enum ConsoleTool {
  BROKER_API_VERSIONS(ApiVersionsTool.HELP),
  CONSOLE_CONSUMER(ConsumerTool.HELP),
  CONSOLE_PRODUCER(ProducerTool.HELP),
  CONSUMER_GROUPS(GroupsTool.HELP),
  TOPICS(TopicsTool.HELP);

  private final String help;

  ConsoleTool(String help) {
    this.help = help + Session.HELP;
  }

  public static @Nullable ConsoleTool named(String command) {
    for (ConsoleTool tool : values()) {
      if (tool.name().toLowerCase(Locale.ROOT).replace('_', '-').equals(command)) {
        return tool;
      }
    }
    return null;
  }

  /** Returns whether it succeeded; if not, it has said why. */
  public boolean run(List<String> words, Terminal terminal) {
    if (words.isEmpty() || words.contains("--help")) {
      terminal.out().print(help);
      return !words.isEmpty();
    }
    try (var session = new Session(new Flags(help, words), terminal)) {
      return switch (this) {
        case BROKER_API_VERSIONS -> ApiVersionsTool.run(session);
        case CONSOLE_CONSUMER -> ConsumerTool.run(session);
        case CONSOLE_PRODUCER -> ProducerTool.run(session);
        case CONSUMER_GROUPS -> GroupsTool.run(session);
        case TOPICS -> TopicsTool.run(session);
      };
    } catch (Misuse e) {
      terminal.complain(e.getMessage() + " See --help.");
    } catch (IOException | ConfigException e) {
      terminal.complain(String.valueOf(e.getMessage()));
    }
    return false;
  }
}
