package dev.freshet.server.http;

import static dev.freshet.server.http.RawHttp.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.Broker;
import dev.freshet.server.controls.Lab;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ControlRoutesTest {
  @RegisterExtension static final Lab lab = new Lab("freshet.http.listener=127.0.0.1:0");

  private final Broker broker = lab.broker();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"effect\":\"error\",\"error\":19 | 1",
        "\"effect\":\"delay\",\"delayMs\":1 | 1",
        "\"effect\":\"disconnect\",\"clientId\":\"app\",\"node\":1 | 1",
        "\"effect\":\"lose-answer\",\"topic\":\"orders\",\"partition\":0 | 2"
      })
  void eachEffectReachesAProducer(String fields, int copies) throws Exception {
    lab.createTopic("orders", 1);
    Object id =
        call(broker, "POST /controls/faults", "{" + fields + ",\"api\":\"Produce\",\"times\":1}")
            .json()
            .get("id");
    try (RawHttp waiting =
        new RawHttp(broker).request("GET /controls/faults/" + id + "?minHits=1", "")) {
      Lab.send(lab.producer("enable.idempotence=false", "client.id=app"), "orders", "a");

      assertThat(waiting.answer().json()).containsEntry("hits", 1);
    }
    assertThat(lab.values("orders")).hasSize(copies);
    assertThat(call(broker, "DELETE /controls/faults").body()).contains("\"hits\":1");
    assertThat(call(broker, "GET /controls/faults").body()).isEqualTo("{\"faults\":[]}");
    assertThat(call(broker, "GET /controls/faults/" + id).status()).isEqualTo(404);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'' | must be a JSON object",
        "[1] | must be a JSON object",
        "{\"effect\":\"disconnect\"} {} | must be a JSON object",
        "{effect} | not JSON",
        "{} | effect must be error, delay, disconnect or lose-answer",
        "{\"effect\":\"disconnect\",\"topics\":\"a\"} | is unknown. Send a JSON object with the fields effect",
        "{\"effect\":\"disconnect\",\"times\":1.5} | times must be a whole number",
        "{\"effect\":\"disconnect\",\"topic\":3} | topic must be a string",
        "{\"effect\":\"error\"} | the effect error, which needs one",
        "{\"effect\":\"delay\",\"delayMs\":-1} | between zero and one day",
        "{\"effect\":\"error\",\"error\":\"OOPS\"} | no error 'OOPS'"
      })
  void aWrongFaultIsRefusedWithItsCause(String body, String cause) throws Exception {
    var answer = call(broker, "POST /controls/faults", body);

    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.error()).contains(cause);
    assertThat(lab.controls().faults()).isEmpty();
  }

  @Test
  void aBodyMayComeFromAFileWithAByteOrderMark() throws Exception {
    long before = lab.controls().now().toEpochMilli();

    call(broker, "POST /controls/clock/advance", "\uFEFF{\r\n\"ms\": 86400000\r\n}\r\n");

    assertThat((long) call(broker, "GET /controls/clock").json().get("nowMs"))
        .isGreaterThanOrEqualTo(before + 86_400_000);
  }

  @Test
  void recordsComeAsTextOrBase64AndInPages() throws Exception {
    var open = lab.transaction("tx");
    var record = new ProducerRecord<>("orders", 0, 5L, "é\"\n", (String) null);
    record.headers().add("raw", new byte[] {-1, 0});
    open.send(record).get();
    Lab.send(open, "orders", "second");
    String path = "GET /controls/topics/orders/records";

    assertThat(call(broker, path).body()).isEqualTo("{\"records\":[],\"truncated\":false}");
    assertThat(call(broker, path + "?isolation=all").body()).contains("\"key\":\"é\\\"\\n\"");
    assertThat(call(broker, path + "?isolation=all&encoding=base64&limit=1").body())
        .isEqualTo(
            "{\"records\":[{\"partition\":0,\"offset\":0,\"timestamp\":5,\"key\":\"w6kiCg==\",\"value\":null,"
                + "\"headers\":[{\"name\":\"raw\",\"value\":\"/wA=\"}],\"status\":\"open\"}],\"truncated\":true}");
    assertThat(call(broker, path + "?isolation=all&partition=0&from=1").body())
        .contains("second")
        .doesNotContain("raw");
    assertThat(call(broker, path + "?minCount=1&timeoutMs=0").error())
        .contains("transactional id 'tx'");
    assertThat(call(broker, path + "?isolation=some").error()).contains("use committed or all");
    assertThat(call(broker, path + "?limit=-1").error()).contains("from 0 to 100000");
  }

  @Test
  void aGroupsIdMayHoldAnyCharacter() throws Exception {
    lab.createTopic("orders", 1);
    Lab.send(lab.producer(), "orders", "a", "b", "c");
    lab.commit("a/b+c é?", "orders", 1);
    String path = "GET /controls/groups/a%2Fb+c%20%C3%A9%3F";

    assertThat(call(broker, path).json()).containsEntry("groupId", "a/b+c é?");
    assertThat(call(broker, path + "/lag").json()).containsEntry("lag", 2);
    assertThat(call(broker, path + "/await-no-lag?timeoutMs=0").status()).isEqualTo(504);
  }
}
