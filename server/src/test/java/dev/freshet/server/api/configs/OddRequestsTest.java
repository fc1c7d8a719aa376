package dev.freshet.server.api.configs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.Controller;
import dev.freshet.storage.disk.LocalDisk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Requests that no stock client would send. */
final class OddRequestsTest {
  private static final short VERSION = 4;

  private Controller controller;

  @BeforeEach
  void open(@TempDir Path folder) throws Exception {
    controller =
        Controller.open(
            new LocalDisk(),
            folder.resolve("metadata"),
            BrokerConfig.parse(Map.of()),
            "cluster",
            Runnable::run,
            new Random(1));
  }

  @AfterEach
  void close() throws Exception {
    controller.close();
  }

  @Test
  void anAnswerStopsGrowingAtItsLimit() {
    var describer =
        new Describer(controller.image(), new DescribeConfigsRequestData(), VERSION, 100_000);
    var answer = new DescribeConfigsResponseData();

    for (int i = 0; i < 1000; i++) {
      answer
          .results()
          .add(
              describer.describe(
                  new DescribeConfigsResource()
                      .setResourceType(ResourceRef.BROKER)
                      .setResourceName("1")));
    }

    assertThat(answer.results().get(0).configs()).isNotEmpty();
    assertThat(answer.results().get(999).errorCode()).isEqualTo(Errors.MESSAGE_TOO_LARGE.code());
    int oneDescription = answer.results().get(0).size(new ObjectSerializationCache(), VERSION);
    int bareResults =
        1000 * answer.results().get(999).size(new ObjectSerializationCache(), VERSION);
    assertThat(answer.size(new ObjectSerializationCache(), VERSION))
        .isBetween(100_000, 100_000 + oneDescription + bareResults);
  }

  @Test
  void everyAlterationOfALongRequestIsAnsweredInOrder() {
    List<ResourceRef> groups =
        IntStream.range(0, 50_000)
            .mapToObj(i -> new ResourceRef(ResourceRef.GROUP, "g" + i))
            .toList();
    var alterations = groups.stream().map(group -> new Alteration(group, List.of(), true)).toList();
    var succeeded = new ArrayList<ResourceRef>();

    Alteration.runAll(
            alterations,
            controller,
            next -> {},
            false,
            (target, outcome) -> {
              if (outcome.succeeded()) {
                succeeded.add(target);
              }
            })
        .join();

    assertThat(succeeded).isEqualTo(groups);
  }

  @Test
  void anUnknownOperationIsTheClientsMistake() {
    var operation = new Operation((byte) 9, "consumer.session.timeout.ms", "50000");
    var alteration =
        new Alteration(new ResourceRef(ResourceRef.GROUP, "g"), List.of(operation), true);
    var errors = new ArrayList<Errors>();

    Alteration.runAll(
            List.of(alteration),
            controller,
            next -> {},
            false,
            (target, outcome) -> errors.add(outcome.error()))
        .join();

    assertThat(errors).containsExactly(Errors.INVALID_REQUEST);
  }
}
