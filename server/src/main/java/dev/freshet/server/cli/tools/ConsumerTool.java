package dev.freshet.server.cli.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.client.ClusterClient;
import dev.freshet.server.client.NamedPartition;
import dev.freshet.server.client.OffsetLookup;
import dev.freshet.server.client.RecordFetcher;
import dev.freshet.server.config.ConfigException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** {@code kafka-console-consumer}. An offset is committed only after its record was written out. */
final class ConsumerTool {
  static final String HELP =
      """
      Prints records until it is stopped.

        --topic NAME                      From this topic,
        --include REGEX                   or from all that match.
        --from-beginning                  Start at the oldest record, if there is no offset.
        --group ID                        Share the partitions with a group, and commit offsets.
        --partition NUMBER                Read this partition alone,
        --offset OFFSET                   from a number, earliest or latest.
        --max-messages COUNT              Stop after so many records,
        --timeout-ms MS                   or when none has come for so long.
        --isolation-level LEVEL           read_uncommitted (the default) or read_committed.
        --formatter-property KEY=VALUE... print.timestamp, print.partition, print.offset,
                                          print.headers, print.key, print.value, key.separator,
                                          headers.separator, line.separator, null.literal.
        --property KEY=VALUE...           The same.
        --command-property KEY=VALUE...   One of the client's properties.
        --consumer-property KEY=VALUE...  The same.
        --consumer.config FILE            The same as --command-config.
      """;

  /** How long Ctrl-C waits for the last commit. */
  private static final long FAREWELL_SECONDS = 5;

  private final PrintStream out;
  private final RecordFormatter formatter;
  private final long maxRecords;
  private final long idleLimitMs;
  private long count;
  private volatile boolean interrupted;

  private ConsumerTool(Flags flags, PrintStream out) throws Misuse {
    this.out = out;
    formatter = new RecordFormatter(new Options(flags.pairs("--property", "--formatter-property")));
    maxRecords = limit(flags, "--max-messages");
    idleLimitMs = limit(flags, "--timeout-ms");
  }

  private static long limit(Flags flags, String name) throws Misuse {
    long value = flags.number(name, -1, Long.MAX_VALUE, -1);
    return value < 0 ? Long.MAX_VALUE : value;
  }

  static boolean run(Session session) throws Misuse, ConfigException, IOException {
    var tool = new ConsumerTool(session.flags(), session.terminal().out());
    Subscription.Wanted wanted = wanted(session.flags(), session.settings());
    ClusterClient client = session.connect("console-consumer", 60_000);
    var ended = new CompletableFuture<Boolean>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> tool.interruptAndAwait(ended)));
    try (var fetcher = new RecordFetcher(client, wanted.committedOnly())) {
      tool.consume(fetcher, new Subscription(client, fetcher, wanted));
      return true;
    } finally {
      session.terminal().complain("Processed a total of " + tool.count + " messages");
      ended.complete(true);
    }
  }

  private void interruptAndAwait(CompletableFuture<Boolean> ended) {
    interrupted = true;
    ended.completeOnTimeout(false, FAREWELL_SECONDS, TimeUnit.SECONDS).join();
  }

  private void consume(RecordFetcher fetcher, Subscription subscription) throws IOException {
    var buffered = new PrintStream(new BufferedOutputStream(out, 1 << 16), false, UTF_8);
    subscription.update();
    long lastRecordNanos = System.nanoTime();
    while (count < maxRecords && !interrupted) {
      long before = count;
      fetcher.poll(
          (partition, batch, record) -> {
            buffered.writeBytes(formatter.format(partition, batch, record));
            return ++count < maxRecords;
          });
      buffered.flush();
      if (count > before) {
        lastRecordNanos = System.nanoTime();
      }
      if (out.checkError()
          || TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastRecordNanos) > idleLimitMs) {
        break;
      }
      subscription.update();
    }
    subscription.end(!out.checkError());
  }

  private static Subscription.Wanted wanted(Flags flags, Options settings) throws Misuse {
    boolean byName = flags.oneOf("--topic", "--include").equals("--topic");
    String groupId = flags.text("--group", settings.take("group.id", ""));
    String reset = settings.take("auto.offset.reset", "latest");
    String isolation =
        flags.text("--isolation-level", settings.take("isolation.level", "read_uncommitted"));
    Predicate<NamedPartition> filter = partition -> true;
    long offset = -1;
    if (flags.has("--partition")) {
      flags.forbid("--partition", "--include", "--group");
      long index = flags.number("--partition", 0, Integer.MAX_VALUE, 0);
      filter = partition -> partition.index() == index;
      groupId = "";
    } else if (flags.has("--offset")) {
      throw new Misuse("--offset needs --partition.");
    } else if (!byName) {
      Predicate<String> names = flags.pattern("--include");
      filter = partition -> names.test(partition.topic());
    }
    if (flags.has("--from-beginning")) {
      flags.forbid("--from-beginning", "--offset");
      reset = "earliest";
    } else if (flags.text("--offset", "").matches("(?i)earliest|latest")) {
      reset = flags.required("--offset");
    } else {
      offset = flags.number("--offset", 0, Long.MAX_VALUE, -1);
    }
    return new Subscription.Wanted(
        byName ? flags.required("--topic") : null,
        filter,
        groupId.isEmpty() ? null : groupId,
        settings.takeBoolean("enable.auto.commit", true),
        Options.choice("The isolation level", isolation, "read_uncommitted", "read_committed")
            .equals("read_committed"),
        Options.choice("auto.offset.reset", reset, "earliest", "latest").equals("earliest")
            ? OffsetLookup.EARLIEST
            : OffsetLookup.LATEST,
        offset);
  }
}
