package dev.freshet.server.cli;

import dev.freshet.server.cli.tools.ConsoleTool;
import dev.freshet.server.cli.tools.InspectTool;
import dev.freshet.server.cli.tools.Terminal;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.runtime.StartupException;
import java.util.List;

/** What {@code bin/freshet} runs: picks the command, and turns its outcome into an exit status. */
public final class Main {
  static final int SUCCESS = 0;
  static final int FAILURE = 1;
  private static final int WRONG_USAGE = 2;

  private static final String HELP =
      """
      Freshet is a broker for Kafka clients.

      Usage: freshet COMMAND [FILE] [--override KEY=VALUE]... [OPTION]...

      Commands:
        start     Run the broker in the foreground, until SIGTERM or Ctrl-C.
        health    Exit with status 0 if the broker answers a Kafka request.
                    --bootstrap-server HOST:PORT   Ask here, not at FILE's first listener.
                    --command-config FILE          Connect with these client properties.
                    --timeout-ms MS                Give up after this long (default 5000).
        check     Verify every stored byte of a stopped broker; status 1 if any is damaged.
                    --repair                       Set damaged bytes aside, and say which
                                                   offsets are gone.
        inspect   Find hot keys and broken co-partitioning in TOPIC...; see its --help.
        topics, console-producer, console-consumer, consumer-groups, broker-api-versions
                  Quick versions of Kafka's tools. They take no FILE; each has a --help.

      FILE is a Kafka server.properties; the default is Freshet's config/server.properties.
      Each --override replaces one of its settings.

        --help      Print this text.
        --version   Print the version.

      Environment:
        JAVA_HOME           The Java to run on, 17 or later (default: the one on the PATH).
        FRESHET_HEAP_OPTS   The heap's size (default -Xmx1g).
        FRESHET_OPTS        Further JVM options.
      """;

  private Main() {}

  public static void main(String[] words) {
    System.exit(run(List.of(words)));
  }

  static int run(List<String> words) {
    try {
      return dispatch(words);
    } catch (UsageException e) {
      complain(e.getMessage() + " See freshet --help.");
      return WRONG_USAGE;
    } catch (ConfigException | StartupException e) {
      complain(String.valueOf(e.getMessage()));
      return FAILURE;
    }
  }

  private static int dispatch(List<String> words)
      throws UsageException, ConfigException, StartupException {
    if (words.isEmpty()) {
      throw new UsageException("A command is needed, such as start.");
    }
    List<String> rest = words.subList(1, words.size());
    ConsoleTool tool = ConsoleTool.named(words.get(0));
    if (tool != null) {
      return tool.run(rest, Terminal.ofProcess()) ? SUCCESS : FAILURE;
    }
    if (words.get(0).equals("inspect")) {
      return InspectTool.run(rest, Terminal.ofProcess());
    }
    String command = words.contains("--help") || words.contains("-h") ? "help" : words.get(0);
    return switch (command) {
      case "start" -> StartCommand.run(rest);
      case "health" -> HealthCommand.run(rest);
      case "check" -> CheckCommand.run(rest);
      case "help" -> print(HELP);
      case "--version" ->
          print("Freshet " + Main.class.getPackage().getImplementationVersion() + "\n");
      default -> throw new UsageException("There is no command " + command + ".");
    };
  }

  private static int print(String text) {
    System.out.print(text);
    return SUCCESS;
  }

  static void complain(String message) {
    Terminal.ofProcess().complain(message);
  }
}
