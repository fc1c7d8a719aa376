package dev.freshet.compat.harness;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** Calls of the stock admin client that are about one value, and wait for the answer. */
public final class AdminCalls {
  private AdminCalls() {}

  public static void setConfig(Admin admin, ConfigResource resource, String key, Object value)
      throws ExecutionException, InterruptedException {
    var change =
        new AlterConfigOp(new ConfigEntry(key, value.toString()), AlterConfigOp.OpType.SET);
    admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all().get();
  }

  public static String config(Admin admin, ConfigResource resource, String key)
      throws ExecutionException, InterruptedException {
    return admin.describeConfigs(List.of(resource)).all().get().get(resource).get(key).value();
  }

  public static String topicConfig(Admin admin, String topic, String key)
      throws ExecutionException, InterruptedException {
    return config(admin, new ConfigResource(ConfigResource.Type.TOPIC, topic), key);
  }

  public static long committedOffset(Admin admin, String group, TopicPartition partition)
      throws ExecutionException, InterruptedException {
    var offsets = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
    return offsets.get(partition).offset();
  }
}
