package dev.freshet.compat.standins;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.util.Arrays;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.tools.BrokerApiVersionsCommand;
import org.apache.kafka.tools.ConsoleProducer;
import org.apache.kafka.tools.TopicCommand;
import org.apache.kafka.tools.consumer.ConsoleConsumer;
import org.apache.kafka.tools.consumer.group.ConsumerGroupCommand;

/** Runs many commands of Kafka's own tools in one JVM, since each start would take seconds. */
final class KafkasTools {
  /** Follows each command's output. */
  static final String END = "\0";

  private KafkasTools() {}

  /** The arguments are the bootstrap server, and then each command followed by its input. */
  public static void main(String[] arguments) throws Exception {
    Exit.setExitProcedure((status, message) -> {});
    for (int i = 1; i < arguments.length; i += 2) {
      String[] command = (arguments[i] + " --bootstrap-server " + arguments[0]).split(" ", 0);
      String[] rest = Arrays.copyOfRange(command, 1, command.length);
      System.setIn(new ByteArrayInputStream(arguments[i + 1].getBytes(UTF_8)));
      switch (command[0]) {
        case "broker-api-versions" -> BrokerApiVersionsCommand.main(rest);
        case "console-consumer" -> ConsoleConsumer.main(rest);
        case "console-producer" -> ConsoleProducer.main(rest);
        case "consumer-groups" -> ConsumerGroupCommand.main(rest);
        case "topics" -> TopicCommand.main(rest);
        default -> throw new IllegalArgumentException(command[0]);
      }
      System.out.print(END);
    }
    System.out.flush();
    Runtime.getRuntime().halt(0);
  }
}
