package dev.freshet.compat.connections;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.SharedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;

@SharedBroker
class CompatibilityPageTest {
  private static final Pattern MARK = Pattern.compile("@Differs\\(\"([^\"]+)\"\\)");

  @Test
  @FreshetOnly
  void listsExactlyTheAdvertisedApis(BrokerProcess broker) throws IOException {
    try (var client = broker.connect()) {
      ApiVersionsResponseData answer = client.call(new ApiVersionsRequestData(), 0);

      assertThat(CompatibilityPage.table("APIs served"))
          .containsExactlyInAnyOrderElementsOf(
              answer.apiKeys().stream().map(CompatibilityPageTest::row).toList());
    }
  }

  @Test
  void givesAReasonForEachOtherApiOfAKafkaBroker() throws IOException {
    List<List<String>> unserved = CompatibilityPage.table("APIs not served");

    assertThat(unserved).allSatisfy(row -> assertThat(row.get(2)).isNotBlank());
    assertThat(Stream.concat(CompatibilityPage.table("APIs served").stream(), unserved.stream()))
        .map(row -> row.get(0) + " " + row.get(1))
        .containsExactlyInAnyOrderElementsOf(
            ApiKeys.brokerApis().stream().map(api -> api.name + " " + api.id).toList());
  }

  @Test
  void listsExactlyTheDifferencesThatTestsAreMarkedWith() throws IOException {
    var marked = new TreeSet<String>();
    try (var files = Files.walk(Checkout.root().resolve("compat-tests/src/test/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        MARK.matcher(Files.readString(file))
            .results()
            .forEach(mark -> marked.add("`" + mark.group(1) + "`"));
      }
    }

    assertThat(CompatibilityPage.table("Deliberate differences"))
        .extracting(row -> row.get(0))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(marked);
  }

  private static List<String> row(ApiVersion api) {
    String last = api.maxVersion() == api.minVersion() ? "" : "-" + api.maxVersion();
    return List.of(ApiKeys.forId(api.apiKey()).name, "" + api.apiKey(), api.minVersion() + last);
  }
}
