package dev.freshet.server.console;

import static dev.freshet.server.console.Answers.all;
import static dev.freshet.server.console.Answers.at;
import static dev.freshet.server.console.Answers.get;
import static dev.freshet.server.console.Answers.post;
import static dev.freshet.server.console.Answers.text;
import static dev.freshet.server.console.Answers.valuesIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.controls.Lab;
import dev.freshet.server.controls.RecordQuery;
import dev.freshet.server.controls.StoredRecord;
import dev.freshet.server.http.RawHttp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class RecordRoutesTest {
  private static final String RECORDS = "topics/t/records?";

  @RegisterExtension static final Lab lab = new Lab("freshet.http.listener=127.0.0.1:0");

  @Test
  void partitionsAreMergedByTimeFromAnyStart() throws Exception {
    lab.createTopic("t", 3, "retention.ms=-1");
    var producer = lab.producer("linger.ms=1000");
    for (int i = 0; i < 9; i++) {
      var unused = producer.send(new ProducerRecord<>("t", i % 3, 1000L + i, "k", "v" + i));
    }
    producer.flush();

    assertThat(valuesIn(get(lab, RECORDS + "limit=4"))).containsExactly("v8", "v7", "v6", "v5");
    assertThat(valuesIn(get(lab, RECORDS + "from=oldest&limit=2"))).containsExactly("v0", "v1");
    assertThat(valuesIn(get(lab, RECORDS + "from=time&at=1007"))).containsExactly("v7", "v8");
    assertThat(valuesIn(get(lab, RECORDS + "from=time&at=2000"))).isEmpty();
    assertThat(valuesIn(get(lab, RECORDS + "from=offset&at=1&partition=1")))
        .containsExactly("v4", "v7");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void pagingShowsEveryMatchOnceWhateverTheBatchesGapsAndTimes(long seed) throws Exception {
    Random random = new Random(seed);
    lab.createTopic("t", 4, "cleanup.policy=compact,delete", "retention.ms=-1");
    var producer =
        lab.producer("linger.ms=1000", "compression.type=" + (seed == 1 ? "lz4" : "none"));
    for (int i = 0; i < 600; i++) {
      String value = i + (random.nextInt(5) == 0 ? "-needle" : "-hay") + "x".repeat(i % 7 * 100);
      long timestamp = 1000L + i + random.nextInt(50);
      var unused =
          producer.send(
              new ProducerRecord<>(
                  "t", random.nextInt(3), timestamp, "k" + random.nextInt(60), value));
      if (random.nextInt(25) == 0) {
        producer.flush();
      }
      if (i == 400) {
        producer.flush();
        lab.controls().compact("t");
      }
    }
    producer.flush();
    lab.admin()
        .deleteRecords(Map.of(new TopicPartition("t", 0), RecordsToDelete.beforeOffset(101)))
        .all()
        .get();
    List<StoredRecord> stored = lab.controls().read(RecordQuery.of("t")).records();

    for (String text : List.of("-", "needle")) {
      for (String from : List.of("oldest", "newest")) {
        List<String> expected =
            stored.stream()
                .filter(record -> record.valueText().contains(text))
                .map(record -> record.partition() + "@" + record.offset())
                .collect(Collectors.toList());
        List<String> found =
            allPages(
                RECORDS + "from=" + from + "&text=" + text + "&limit=" + (3 + random.nextInt(30)));
        if (from.equals("newest")) {
          Collections.reverse(found);
        }
        found.sort(Comparator.comparing(place -> place.charAt(0)));
        assertThat(found).as("%s from the %s", text, from).isNotEmpty().isEqualTo(expected);
      }
    }
  }

  private static List<String> allPages(String path) throws IOException {
    List<String> places = new ArrayList<>();
    for (var page = get(lab, path); ; page = post(lab, path, "cursor", page.get("next"))) {
      all(page, "records")
          .forEach(each -> places.add(at(each, "partition") + "@" + at(each, "offset")));
      if (page.get("unread").equals(0)) {
        return places;
      }
    }
  }

  @Test
  void aSearchEndsAtItsBudgetAndCanGoOn() throws Exception {
    lab.createTopic("t", 1);
    var producer = lab.producer("compression.type=lz4");
    Lab.send(producer, "t", "needle");
    for (int i = 0; i < 50; i++) {
      Lab.send(producer, "t", "x".repeat(1_000_000));
    }

    var first = get(lab, RECORDS + "text=needle");

    assertThat(valuesIn(first)).isEmpty();
    assertThat((Integer) first.get("unread")).isBetween(1, 50);
    assertThat(allPages(RECORDS + "text=needle")).containsExactly("0@0");
  }

  @Test
  void aKeyMatchesExactlyAndTextAnywhere() throws Exception {
    lab.createTopic("t", 1);
    var producer = lab.producer();
    var tagged = new ProducerRecord<>("t", "ab", "tagged");
    tagged.headers().add("trace", "größe".getBytes(UTF_8)).add("none", null);
    producer.send(tagged).get();
    producer.send(new ProducerRecord<>("t", "abc", "plain")).get();

    assertThat(valuesIn(get(lab, RECORDS + "key=ab"))).containsExactly("tagged");
    assertThat(valuesIn(get(lab, RECORDS + "text=ab"))).containsExactly("plain", "tagged");
    var page = get(lab, RECORDS + "text=%C3%B6%C3%9F");
    Object record = all(page, "records").get(0);
    assertThat(valuesIn(page)).containsExactly("tagged");
    assertThat(all(record, "headers.name")).map(Answers::text).containsExactly("trace", "none");
    assertThat(all(record, "headers.value.sizeBytes")).containsExactly(7, null);
  }

  @Test
  void abortedAndOpenRecordsAreMarked() throws Exception {
    lab.createTopic("t", 1);
    var producer = lab.transaction("tx");
    Lab.send(producer, "t", "kept");
    producer.commitTransaction();
    producer.beginTransaction();
    Lab.send(producer, "t", "dropped");
    producer.abortTransaction();
    producer.beginTransaction();
    Lab.send(producer, "t", "pending");

    var page = get(lab, RECORDS + "from=oldest");

    assertThat(valuesIn(page)).containsExactly("kept", "dropped", "pending");
    assertThat(all(page, "records.status")).containsExactly("committed", "aborted", "open");
    assertThat(at(get(lab, "topics/t/advice"), "recordsRead")).isEqualTo(1);
  }

  @Test
  void aTailGivesTheNewestOfWhatCameAndCountsTheRest() throws Exception {
    lab.createTopic("t", 2);
    var producer = lab.producer();
    Lab.send(producer, "t", "old");
    Object ends = get(lab, RECORDS).get("ends");
    Lab.send(producer, "t", "a", "b", "c");

    var page = post(lab, RECORDS + "limit=2", "after", ends);

    assertThat(valuesIn(page)).containsExactly("c", "b");
    assertThat(page).containsEntry("unread", 1);
    assertThat(valuesIn(post(lab, RECORDS, "after", page.get("ends")))).isEmpty();
  }

  @Test
  void aListHasTheStartOfALargeValueAndTheRecordsOwnRouteAllOfIt() throws Exception {
    lab.createTopic("t", 1);
    String value = "0123456789".repeat(20_000);
    Lab.send(lab.producer(), "t", value);

    var page = get(lab, RECORDS);

    assertThat(valuesIn(page)).containsExactly(value.substring(0, 1024));
    assertThat(all(page, "records.value.sizeBytes")).containsExactly(value.length());
    assertThat(text(get(lab, "topics/t/record?partition=0&offset=0").get("value")))
        .isEqualTo(value);
  }

  @Test
  void aSmallBatchThatUnpacksToAHugeRecordIsCutAndKeepsItsSizes() throws Exception {
    lab.createTopic("t", 1);
    var producer = lab.producer("compression.type=zstd", "max.request.size=20000000");
    var huge = new ProducerRecord<>("t", "k", "x".repeat(5_000_000) + "late");
    IntStream.range(0, 100_000).forEach(i -> huge.headers().add("h", null));
    huge.headers().add("late", null);
    producer.send(huge).get();
    Lab.send(producer, "t", "late, but small");

    var record = get(lab, "topics/t/record?partition=0&offset=0");

    assertThat(at(record, "value.sizeBytes")).isEqualTo(5_000_004);
    assertThat(text(record.get("value"))).hasSize(1024 * 1024);
    assertThat(record).containsEntry("headerCount", 100_001);
    assertThat(valuesIn(get(lab, RECORDS + "text=late"))).containsExactly("late, but small");
  }

  @ParameterizedTest
  @CsvSource({
    "GET /api/topics/none/records, '', 404, no topic 'none'",
    "GET /api/topics/t/records?partition=2, '', 400, from 0 to 1",
    "GET /api/topics/t/records?from=offset, '', 400, Give at",
    "GET /api/topics/t/records?limit=201, '', 400, from 0 to 200",
    "POST /api/topics/t/records, {\"cursor\":\"-1\"}, 400, cursor",
    "GET /api/topics/t/record?partition=0, '', 400, Give the offset",
    "GET /api/topics/t/record?partition=0&offset=5, '', 404, no record",
    "GET /api/topics/t/advice?with=none, '', 404, no topic 'none'",
    "GET /api/group?id=none, '', 404, no group 'none'",
    "GET /console/..%2FPages.class, '', 404, no such file",
  })
  void errorsNameTheirCause(String request, String body, int status, String cause)
      throws Exception {
    lab.createTopic("t", 2);

    var answer = RawHttp.call(lab.broker(), request, body);

    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.error()).contains(cause);
  }
}
