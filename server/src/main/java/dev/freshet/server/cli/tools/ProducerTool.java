package dev.freshet.server.cli.tools;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.freshet.server.client.ClusterClient;
import dev.freshet.server.client.RecordSender;
import dev.freshet.server.config.ConfigException;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.codec.Codec;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;

/** {@code kafka-console-producer}. It succeeds only if every line was acknowledged. */
final class ProducerTool {
  static final String HELP =
      """
      Sends each line of standard input as a record.

        --topic NAME                      Where to.
        --reader-property KEY=VALUE...    parse.key, key.separator, parse.headers,
                                          headers.delimiter, headers.separator,
                                          headers.key.separator, null.marker, ignore.error.
        --property KEY=VALUE...           The same.
        --compression-codec [CODEC]       none, gzip (if left out), snappy, lz4 or zstd.
        --batch-size BYTES                The largest batch (default 16384).
        --request-required-acks ACKS      all (the default), or 1. With 0 it waits as for 1.
        --sync                            Send each line before reading the next.
        --command-property KEY=VALUE...   One of the client's properties.
        --producer-property KEY=VALUE...  The same.
        --producer.config FILE            The same as --command-config.
      """;

  /** In UTF-8, a character for each byte. */
  private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";

  /** Bounds the memory, and how long a line of a steady stream waits for its batch to fill. */
  private static final int FLUSH_BYTES = 1 << 20;

  private ProducerTool() {}

  static boolean run(Session session) throws Misuse, ConfigException, IOException {
    Flags flags = session.flags();
    String topic = flags.required("--topic");
    var parser = new LineParser(new Options(flags.pairs("--property", "--reader-property")));
    RecordSender.Tuning tuning = tuning(flags, session.settings());
    ClusterClient client = session.connect("console-producer", 60_000);
    var sender = new RecordSender(client, topic, tuning, new SplittableRandom());

    var input = new BufferedReader(new InputStreamReader(session.terminal().in(), ISO_8859_1));
    long number = 0;
    long unsentBytes = 0;
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      if (++number == 1 && line.startsWith(BYTE_ORDER_MARK)) {
        line = line.substring(BYTE_ORDER_MARK.length());
      }
      LogRecord record;
      try {
        record = parser.parse(line, number, System.currentTimeMillis());
      } catch (IOException e) {
        sender.flush(); // So that the user can go on from the line that the message names.
        throw e;
      }
      sender.add(record);
      unsentBytes += line.length() + 1;
      if (flags.has("--sync") || unsentBytes > FLUSH_BYTES || !input.ready()) {
        sender.flush();
        unsentBytes = 0;
      }
    }
    sender.flush();
    return true;
  }

  private static RecordSender.Tuning tuning(Flags flags, Options settings) throws Misuse {
    String acks = flags.text("--request-required-acks", settings.take("acks", "all"));
    boolean all = Set.of("all", "-1").contains(Options.choice("acks", acks, "all", "-1", "1", "0"));
    String codec = settings.take("compression.type", "none");
    if (flags.has("--compression-codec")) {
      codec = flags.text("--compression-codec", "gzip");
    }
    codec = Options.choice("The codec", codec, "none", "gzip", "snappy", "lz4", "zstd");
    String batchBytes = flags.text("--batch-size", settings.take("batch.size", "16384"));
    return new RecordSender.Tuning(
        (short) (all ? -1 : 1),
        Codec.valueOf(codec.toUpperCase(Locale.ROOT)),
        (int) Flags.toNumber("The batch size", batchBytes, 0, Integer.MAX_VALUE));
  }
}
