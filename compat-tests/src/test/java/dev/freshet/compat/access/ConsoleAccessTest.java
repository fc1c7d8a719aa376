package dev.freshet.compat.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Port;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.EnvelopeRequestData;
import org.apache.kafka.common.message.EnvelopeResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.json.Json;

/** The console's routes on three brokers, whose own user has ClusterAction and nothing else. */
@FreshetOnly
@Tag("heavy")
class ConsoleAccessTest {
  private static final String ADMIN = GuardedBroker.ADMIN;
  private static final String READER = "reader";
  private static final String WATCHER = "watcher";
  private static final String BROKER = "broker";

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  @RegisterExtension final ClusterProcess cluster = ClusterProcess.create(3);
  private final List<Port> ports = Stream.generate(Port::reserve).limit(3).toList();
  private final List<GuardedBroker> nodes = GuardedBroker.nodesOf(cluster, BROKER, READER, WATCHER);

  @AfterEach
  void stop() {
    nodes.forEach(GuardedBroker::close);
    cluster.close();
    ports.forEach(Port::close);
  }

  @Test
  void everyNodeShowsTheWholeClusterAsFarAsTheCallersAclsAllow() throws Exception {
    for (int node = 0; node < 3; node++) {
      nodes.get(node).process.set("freshet.http.listener", addressOf(node));
    }
    cluster.start();
    Eventually.holds(
        () -> assertThat(call(0, ADMIN, "api/overview").body()).contains("lacks ClusterAction"));
    fill();

    for (int node = 0; node < 3; node++) {
      showsEverything(node);
      showsOnlyWhatIsAllowed(node);
    }
    refusesAClientThatPosesAsABroker();

    nodes.get(2).process.kill();
    Eventually.holds(
        () ->
            assertThat(column(get(0, ADMIN, "overview"), "attention", "name"))
                .contains("3", "orders"));
    var page = get(0, READER, "topics/orders/records");
    assertThat(column(page, "records", "offset")).hasSize(20);
    assertThat((List<?>) page.get("unreadable")).hasSize(1);
  }

  /** Each broker leads one partition of each topic, with ten records. */
  private void fill() throws Exception {
    GuardedBroker first = nodes.get(0);
    first.create(
        Right.cluster(CLUSTER_ACTION).allowedTo(BROKER),
        Right.topic(READ, "orders").allowedTo(READER),
        Right.topic(DESCRIBE, "orders").allowedTo(WATCHER),
        Right.group(DESCRIBE, "billing").allowedTo(WATCHER));
    var oneEach = Map.of(0, List.of(1), 1, List.of(2), 2, List.of(3));
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    try (var producer = first.process.producer(first.clientConfig(ADMIN, Map.of()))) {
      for (String topic : List.of("orders", "secret")) {
        first
            .admin()
            .createTopics(
                List.of(new NewTopic(topic, oneEach).configs(Map.of("retention.ms", "-1"))))
            .all()
            .get();
        for (int i = 0; i < 30; i++) {
          String key = i == 0 ? null : "k" + i;
          producer.send(new ProducerRecord<>(topic, i % 3, 1000L + i, key, "v")).get();
          offsets.put(new TopicPartition(topic, i % 3), new OffsetAndMetadata(4));
        }
      }
    }
    first.admin().alterConsumerGroupOffsets("secret-group", offsets).all().get();
    first.admin().alterConsumerGroupOffsets("billing", offsets).all().get();
  }

  private void showsEverything(int node) throws Exception {
    GuardedBroker first = nodes.get(0);
    try (var member =
        first.process.consumer(
            first.clientConfig(
                ADMIN, Map.of("group.id", "billing", "enable.auto.commit", false)))) {
      member.subscribe(List.of("orders", "secret"));
      Eventually.holds(
          () -> {
            member.poll(Duration.ZERO);
            var group = get(node, ADMIN, "group?id=billing");
            assertThat(column(group, "partitions", "lag")).hasSize(6).containsOnly(6L);
            assertThat(column(group, "partitions", "members")).containsOnly(List.of(0L));
          });
      assertThat(call(node, WATCHER, "api/group?id=billing").body())
          .contains("orders", "\"lag\":18")
          .doesNotContain("secret");
    }
    var topic = get(node, ADMIN, "topics/orders");
    assertThat(column(topic, "partitions", "endOffset")).containsExactly(10L, 10L, 10L);
    assertThat(column(topic, "partitions", "sizeBytes")).doesNotContainNull();
    for (int partition = 0; partition < 3; partition++) {
      var segments = get(node, ADMIN, "topics/orders/segments?partition=" + partition);
      assertThat(column(segments, "segments", "endOffset")).containsExactly(10L);
    }
    assertThat(get(node, ADMIN, "topics/orders/advice?with=secret"))
        .containsEntry("recordsRead", 60L);

    List<Object> times = new ArrayList<>();
    String cursor = "";
    for (int page = 0; page < 5; page++) {
      var request =
          request(node, READER, "api/topics/orders/records?limit=7")
              .POST(HttpRequest.BodyPublishers.ofString("{\"cursor\":\"" + cursor + "\"}"));
      var found = jsonOf(http.send(request.build(), HttpResponse.BodyHandlers.ofString()));
      times.addAll(column(found, "records", "timestamp"));
      cursor = (String) found.get("next");
    }
    assertThat(times).isEqualTo(LongStream.range(0, 30).mapToObj(i -> 1029 - i).toList());
  }

  private void showsOnlyWhatIsAllowed(int node) throws Exception {
    for (String path : List.of("", "console/app.js", "api/overview", "api/topics", "api/groups")) {
      assertThat(call(node, null, path).statusCode()).as(path).isEqualTo(401);
    }
    for (String path : List.of("overview", "topics", "topics/orders", "groups")) {
      assertThat(get(node, WATCHER, path).toString())
          .as(path)
          .doesNotContain("secret", "__consumer_offsets", "LOGIN://", "usableBytes")
          .doesNotContainPattern("(sizeBytes|bytesPerSecond)=[^n]");
    }
    assertThat(get(node, WATCHER, "overview"))
        .containsEntry("topics", 1L)
        .containsEntry("groups", 1L);
    assertThat(get(node, READER, "topics/orders").toString()).doesNotContain("billing");
    assertThat(get(node, READER, "topics/orders/advice")).containsEntry("recordsRead", 30L);
    for (String path :
        List.of(
            "topics/secret",
            "topics/absent",
            "topics/orders/records",
            "topics/orders/record?partition=0&offset=0",
            "topics/orders/advice",
            "topics/orders/configs",
            "topics/orders/segments?partition=0",
            "group?id=secret-group")) {
      assertThat(call(node, WATCHER, "api/" + path).statusCode()).as(path).isEqualTo(403);
    }
    assertThat(call(node, READER, "api/topics/orders/advice?with=secret").statusCode())
        .isEqualTo(403);
  }

  private void refusesAClientThatPosesAsABroker() {
    var question = new EnvelopeRequestData().setRequestData(ByteBuffer.allocate(20));
    EnvelopeResponseData withoutTheRight = nodes.get(0).call(READER, question, 0);
    EnvelopeResponseData withoutTheEpoch = nodes.get(0).call(ADMIN, question, 0);
    ApiVersionsResponseData versions = nodes.get(0).call(ADMIN, new ApiVersionsRequestData(), 0);

    assertThat(withoutTheRight.errorCode()).isEqualTo(Errors.CLUSTER_AUTHORIZATION_FAILED.code());
    assertThat(withoutTheEpoch.errorCode()).isEqualTo(Errors.STALE_BROKER_EPOCH.code());
    assertThat(versions.apiKeys().find(question.apiKey())).isNull();
  }

  private String addressOf(int node) {
    return BrokerProcess.HOST + ":" + ports.get(node).number();
  }

  private HttpRequest.Builder request(int node, String user, String path) {
    var request = HttpRequest.newBuilder(URI.create("http://" + addressOf(node) + "/" + path));
    byte[] login = (user + ":" + GuardedBroker.passwordOf(user)).getBytes(UTF_8);
    return user == null
        ? request
        : request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
  }

  private HttpResponse<String> call(int node, String user, String path) throws Exception {
    return http.send(request(node, user, path).build(), HttpResponse.BodyHandlers.ofString());
  }

  private Map<String, Object> get(int node, String user, String path) throws Exception {
    return jsonOf(call(node, user, "api/" + path));
  }

  private static Map<String, Object> jsonOf(HttpResponse<String> answer) {
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return new Json().toType(answer.body(), Json.MAP_TYPE);
  }

  private static List<Object> column(Map<String, Object> json, String list, String field) {
    return ((List<?>) json.get(list))
        .stream().<Object>map(row -> ((Map<?, ?>) row).get(field)).toList();
  }
}
