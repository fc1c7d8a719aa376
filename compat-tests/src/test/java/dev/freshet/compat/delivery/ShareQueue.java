package dev.freshet.compat.delivery;

import static dev.freshet.compat.harness.AdminCalls.config;
import static dev.freshet.compat.harness.AdminCalls.setConfig;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A topic, and a new share group that consumes it from its beginning. */
record ShareQueue(Admin admin, String bootstrap, Topic topic, String group) {
  static ShareQueue create(Admin admin, String bootstrap, Topic topic) {
    var queue = new ShareQueue(admin, bootstrap, topic, Names.unique("workers"));
    return queue.set("share.auto.offset.reset", "earliest");
  }

  /** Sets a config of the group, and waits until a broker shows it. */
  ShareQueue set(String key, Object value) {
    var resource = new ConfigResource(ConfigResource.Type.GROUP, group);
    Eventually.holds(
        () -> {
          setConfig(admin, resource, key, value);
          assertThat(config(admin, resource, key)).isEqualTo("" + value);
        });
    return this;
  }

  /** Gives the group its state in partition 0, with no need for a member to join. */
  ShareQueue fromZero() {
    var start = Map.of(topic.partition(0), 0L);
    Eventually.holds(() -> admin.alterShareGroupOffsets(group, start).all().get());
    return this;
  }

  /** In partition 0. */
  Optional<Long> lag() throws Exception {
    var all = Map.of(group, new ListShareGroupOffsetsSpec());
    var offsets = admin.listShareGroupOffsets(all).partitionsToOffsetInfo(group).get();
    return Optional.ofNullable(offsets.get(topic.partition(0))).flatMap(info -> info.lag());
  }

  void awaitNoLag() {
    Eventually.holds(() -> assertThat(lag()).contains(0L));
  }

  /** A stock consumer that has subscribed, and acknowledges each record explicitly. */
  KafkaShareConsumer<String, String> worker(Map<String, ?> config) {
    Map<String, Object> all = new HashMap<>();
    all.putAll(Map.of("bootstrap.servers", bootstrap, "group.id", group));
    all.putAll(Map.of("share.acknowledgement.mode", "explicit", "fetch.max.wait.ms", 50));
    all.putAll(config);
    var worker = new KafkaShareConsumer<>(all, new StringDeserializer(), new StringDeserializer());
    worker.subscribe(List.of(topic.name()));
    return worker;
  }

  /** The records of the first poll that has any. */
  static List<ConsumerRecord<String, String>> next(KafkaShareConsumer<String, String> worker) {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    worker.poll(Eventually.PATIENCE).forEach(records::add);
    assertThat(records).isNotEmpty();
    return records;
  }
}
