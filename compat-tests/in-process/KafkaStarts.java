import org.apache.kafka.common.test.KafkaClusterTestKit;
import org.apache.kafka.common.test.TestKitNodes;

/** Times Kafka's test cluster of one combined node. The argument is the number of starts. */
public final class KafkaStarts {
  public static void main(String[] args) throws Exception {
    Starts.time(
        Integer.parseInt(args[0]),
        () -> {
          var nodes =
              new TestKitNodes.Builder()
                  .setCombined(true)
                  .setNumControllerNodes(1)
                  .setNumBrokerNodes(1)
                  .build();
          var cluster = new KafkaClusterTestKit.Builder(nodes).build();
          cluster.format();
          cluster.startup();
          return new Starts.Running(cluster.bootstrapServers(), cluster);
        });
  }
}
