package dev.freshet.server.console;

import static dev.freshet.server.console.Answers.all;
import static dev.freshet.server.console.Answers.at;
import static dev.freshet.server.console.Answers.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.controls.Lab;
import dev.freshet.server.http.RawHttp;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class StateRoutesTest {
  @RegisterExtension static final Lab lab = new Lab("freshet.http.listener=127.0.0.1:0");

  @Test
  void aTopicShowsItsPartitionsSegmentsConfigsAndTraffic() throws Exception {
    lab.createTopic("t", 2, "segment.bytes=1048576");
    get(lab, "overview");
    String large = "x".repeat(400_000);
    Lab.send(lab.producer(), "t", large, large, large);

    Lab.eventually(() -> all(get(lab, "topics/t"), "partitions.endOffset").equals(List.of(3, 0)));

    var topic = get(lab, "topics/t");
    assertThat((Integer) at(topic, "summary.sizeBytes")).isBetween(1_200_000, 1_201_000);
    assertThat(all(topic, "partitions.leader")).containsExactly(1, 1);
    assertThat(all(topic, "throughput.bytesPerSecond")).anyMatch(rate -> (Double) rate > 1000);
    var segments = get(lab, "topics/t/segments?partition=0");
    assertThat(all(segments, "segments.baseOffset")).containsExactly(2, 0);
    assertThat(all(segments, "segments.endOffset")).containsExactly(3, 2);
    assertThat(all(get(lab, "topics/t/configs"), "configs"))
        .filteredOn(config -> at(config, "source").equals("topic"))
        .map(config -> at(config, "name") + "=" + at(config, "value"))
        .containsExactly("segment.bytes=1048576");
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aGroupShowsItsLagAndTheMemberThatHasNoPartition(String protocol) throws Exception {
    lab.createTopic("t", 1);
    Lab.send(lab.producer(), "t", "a", "b", "c");
    lab.commit(protocol, "t", 1);
    var first = lab.member(protocol, protocol, "t");
    var second = lab.consumer("group.id=" + protocol, "group.protocol=" + protocol);
    second.subscribe(List.of("t"));

    Lab.pollUntil(
        first,
        () -> {
          second.poll(Duration.ZERO);
          return all(get(lab, "groups"), "groups").stream()
              .anyMatch(each -> at(each, "id").equals(protocol) && at(each, "idle").equals(1));
        });

    var group = get(lab, "group?id=" + protocol);
    assertThat(all(group, "members.idle")).containsExactlyInAnyOrder(true, false);
    assertThat(all(group, "partitions.lag")).containsExactly(2);
    assertThat(all(group, "history.total")).endsWith(2);
    assertThat(all(get(lab, "overview"), "attention.text"))
        .contains(
            "1 of its 2 members has no partition. There are too few: t has 1. Add partitions, or run fewer members.");
  }

  @Test
  void aTopicThatAGroupHasLeftDoesNotExplainItsIdleMembers() throws Exception {
    lab.createTopic("former", 2);
    lab.createTopic("present", 1);
    lab.commit("moved", "former", 0);
    var first = lab.member("moved", "classic", "present");
    var second = lab.consumer("group.id=moved", "group.protocol=classic");
    second.subscribe(List.of("present"));

    Lab.pollUntil(
        first,
        () -> {
          second.poll(Duration.ZERO);
          return all(get(lab, "groups"), "groups").stream()
              .anyMatch(each -> at(each, "id").equals("moved") && at(each, "idle").equals(1));
        });

    assertThat((String) at(get(lab, "group?id=moved"), "whyIdle"))
        .contains("too few: present has 1");
  }

  @Test
  void adviceFindsTopicsThatAreNotCoPartitioned() throws Exception {
    lab.createTopic("left", 4);
    lab.createTopic("right", 4);
    var producer = lab.producer("linger.ms=1000");
    for (int i = 0; i < 400; i++) {
      var unused = producer.send(new ProducerRecord<>("left", "k" + i, "v"));
      unused = producer.send(new ProducerRecord<>("right", i % 4, "k" + i, "v"));
    }
    producer.flush();

    assertThat(all(get(lab, "topics/left/advice"), "findings")).isEmpty();
    var report = get(lab, "topics/left/advice?with=right");
    assertThat(report).containsEntry("recordsRead", 800);
    assertThat(all(report, "findings.kind")).containsExactly("not-co-partitioned");
  }

  @Test
  void everyFileThatThePageNeedsIsServedUnderAStrictPolicy() throws Exception {
    var page = RawHttp.call(lab.broker(), "GET /");
    assertThat(page.head()).contains("script-src 'self';").doesNotContain("unsafe");

    Pattern named = Pattern.compile("\"(?:console|\\.)/([a-z]+\\.[a-z]+)\"");
    Set<String> seen = new HashSet<>();
    Deque<String> texts = new ArrayDeque<>(List.of(page.body()));
    while (!texts.isEmpty()) {
      for (var match : named.matcher(texts.remove()).results().toList()) {
        if (seen.add(match.group(1))) {
          var file = RawHttp.call(lab.broker(), "GET /console/" + match.group(1));
          assertThat(file.status()).as(match.group(1)).isEqualTo(200);
          texts.add(file.body());
        }
      }
    }
    assertThat(seen).contains("preact.js", "uplot.css", "content.js");
  }

  @Test
  void anotherSiteMayLinkToThePageAndToNothingElse() throws Exception {
    assertThat(statusAcrossSites("GET /", "document")).isEqualTo(200);
    assertThat(statusAcrossSites("GET /", "iframe")).isEqualTo(403);
    assertThat(statusAcrossSites("GET /api/overview", "document")).isEqualTo(403);
  }

  private static int statusAcrossSites(String request, String destination) throws IOException {
    return RawHttp.call(
            lab.broker(),
            request,
            "",
            "Sec-Fetch-Site: cross-site",
            "Sec-Fetch-Mode: navigate",
            "Sec-Fetch-Dest: " + destination)
        .status();
  }
}
