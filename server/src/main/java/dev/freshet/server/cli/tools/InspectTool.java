package dev.freshet.server.cli.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.freshet.server.advice.ClientSource;
import dev.freshet.server.advice.Inspection;
import dev.freshet.server.advice.Inspection.Limits;
import dev.freshet.server.advice.Report;
import dev.freshet.server.config.ConfigException;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** {@code freshet inspect}: partition advice, with an exit status that can gate a build. */
public final class InspectTool {
  private static final int CLEAN = 0;
  private static final int FAILED = 1;
  private static final int MISUSED = 2;
  private static final int FOUND = 3;
  private static final long TIMEOUT_MS = 15_000;
  private static final String HELP =
      """
      Usage: freshet inspect TOPIC... [OPTION]...

      Samples topics for hot keys and for keys that have lost their order, tells which partitioner
      wrote them, and checks that they are co-partitioned. It asks localhost:9092 by default.
      The status is 0 with no finding, 3 with one, 1 after an error and 2 for wrong usage.

        --json                            Print the whole report as JSON.
        --separately                      The topics are not joined, so do not compare them.
        --max-records N                   Read at most this many in all (default 200000).
        --max-mib N                       Stop reading after this many MiB in all (default 128).
      """
          + Session.HELP;

  private InspectTool() {}

  /** Returns the exit status. */
  public static int run(List<String> words, Terminal terminal) {
    if (words.contains("--help") || words.contains("-h")) {
      terminal.out().print(HELP);
      return CLEAN;
    }
    List<String> topics = new ArrayList<>();
    try (var session = new Session(new Flags(HELP, words, topics), terminal)) {
      Report report = inspect(topics, session);
      var out = new PrintStream(terminal.out(), true, UTF_8);
      if (session.flags().has("--json")) {
        out.println(
            JSON.std
                .with(
                    JSON.Feature.PRETTY_PRINT_OUTPUT,
                    JSON.Feature.WRITE_NULL_PROPERTIES,
                    JSON.Feature.WRITE_RECORD_FIELDS_IN_DECLARATION_ORDER)
                .asString(report));
      } else {
        new InspectReport(out).print(report);
      }
      return report.findings().isEmpty() ? CLEAN : FOUND;
    } catch (Misuse e) {
      terminal.complain(e.getMessage() + " See freshet inspect --help.");
      return MISUSED;
    } catch (IOException | ConfigException e) {
      terminal.complain(String.valueOf(e.getMessage()));
      return FAILED;
    }
  }

  private static Report inspect(List<String> topics, Session session)
      throws Misuse, ConfigException, IOException {
    if (topics.isEmpty() || topics.size() > Inspection.MAX_TOPICS) {
      throw new Misuse("Name from 1 to " + Inspection.MAX_TOPICS + " topics.");
    }
    Flags flags = session.flags();
    var limits =
        new Limits(
            (int) flags.number("--max-records", 100, 1_000_000, Limits.DEFAULT.records()),
            flags.number("--max-mib", 1, 1 << 20, Limits.DEFAULT.bytes() >> 20) << 20);
    String servers = flags.text("--bootstrap-server", "localhost:9092");
    var source = new ClientSource(session.connect(servers, "freshet-inspect", TIMEOUT_MS));
    return Inspection.run(source, topics, limits, !flags.has("--separately"));
  }
}
