package dev.freshet.compat.connections;

import dev.freshet.compat.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.ApiKeys;

/** The tables of docs/compatibility.md. */
final class CompatibilityPage {
  private CompatibilityPage() {}

  /** The cells of the table under a heading, without its two header lines. */
  static List<List<String>> table(String heading) throws IOException {
    return Files.readAllLines(Checkout.root().resolve("docs/compatibility.md")).stream()
        .dropWhile(line -> !line.equals("## " + heading))
        .dropWhile(line -> !line.startsWith("|"))
        .takeWhile(line -> line.startsWith("|"))
        .skip(2)
        .map(line -> Stream.of(line.substring(1).split("\\|")).map(String::strip).toList())
        .toList();
  }

  static List<ApiKeys> apisServed() throws IOException {
    return table("APIs served").stream()
        .map(row -> ApiKeys.forId(Integer.parseInt(row.get(1))))
        .toList();
  }
}
