package dev.freshet.server.faults;

import static dev.freshet.server.faults.TransactionalClient.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.Broker;
import dev.freshet.server.client.BrokerConnection;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.storage.disk.Fault;
import dev.freshet.storage.disk.Operation;
import dev.freshet.storage.disk.SimulatedDisk;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No transaction can hang or tear, at whichever disk operation the power goes. */
final class TransactionPowerCutTest {
  /** The first makes the files, and the last comes after one that was aborted. */
  private static final List<Boolean> COMMITS = List.of(true, false, true);

  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final List<Throwable> fatal = new CopyOnWriteArrayList<>();

  @AfterEach
  void stop() {
    loops.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    assertThat(fatal).isEmpty();
  }

  @ParameterizedTest(name = "transaction version 2: {0}")
  @ValueSource(booleans = {false, true})
  void everyTransactionEndsWhole(boolean v2) throws Exception {
    assertThat(cutAtEveryStep(v2, 1, operation -> false)).as("disk operations").isGreaterThan(40);
  }

  @ParameterizedTest
  @ValueSource(strings = {"__transaction_state", "__consumer_offsets", "payments"})
  void theCheckNoticesALogThatIsNotSynced(String topic) {
    assertThatThrownBy(
            () ->
                cutAtEveryStep(
                    true,
                    1,
                    sync ->
                        sync.path().toString().contains(topic)
                            && sync.is(Operation.Kind.SYNC, ".log")))
        .isInstanceOf(AssertionError.class);
  }

  /** A flush.messages of 3 puts a sync between the aborted record and its marker. */
  @Test
  void aTopicThatSyncsSeldomMayLoseRecordsButNoMarker() throws Exception {
    cutAtEveryStep(true, 3, operation -> false);
  }

  /** Returns the number of steps. */
  private int cutAtEveryStep(
      boolean v2, int paymentsFlushMessages, Predicate<Operation> ignoredSyncs) throws Exception {
    for (int step = 0; ; step++) {
      var trial = new Trial(step, v2, paymentsFlushMessages);
      trial.disk.ignoreSyncs(ignoredSyncs);
      boolean finished = trial.runUntilPowerCut();
      trial.recoverAndCheck();
      if (finished) {
        return step;
      }
    }
  }

  private final class Trial {
    private final ManualClock clock = new ManualClock();
    private final SimulatedDisk disk;
    private final int step;
    private final boolean v2;
    private final int paymentsFlushMessages;
    private final List<Integer> asked = new ArrayList<>();
    private final List<Integer> acknowledged = new ArrayList<>();

    Trial(int step, boolean v2, int paymentsFlushMessages) {
      this.disk = new SimulatedDisk(step, clock::wallMs);
      this.step = step;
      this.v2 = v2;
      this.paymentsFlushMessages = paymentsFlushMessages;
    }

    /** Returns whether all was done before the planned cut, which then comes at the end. */
    boolean runUntilPowerCut() throws Exception {
      try (Broker broker = start();
          BrokerConnection connection = connect(broker)) {
        var admin = new Client(connection);
        admin.createTopic(TOPICS.get(0), Map.of());
        admin.createTopic(
            TOPICS.get(1), Map.of("flush.messages", Integer.toString(paymentsFlushMessages)));
        var client = new TransactionalClient(connection, v2, this::loseFaithInMarkers);
        client.createInternalTopics();
        disk.plan(Fault.POWER_CUT, step);
        try {
          transact(client);
        } catch (TransactionalClient.Refused e) {
          assertThat(disk.isDown()).as("a refusal without a fault").isTrue();
        }
        boolean finished = !disk.isDown();
        disk.cutPower();
        return finished;
      }
    }

    void recoverAndCheck() throws Exception {
      disk.restart();
      try (Broker broker = start();
          BrokerConnection connection = connect(broker)) {
        var client = new TransactionalClient(connection, v2, () -> {});
        Rig.eventually(
            () -> {
              clock.advance(TransactionalClient.TIMEOUT_MS);
              return client.isSettled();
            });
        Rig.eventually(client::hasLoadedOffsets);

        List<Integer> committed = client.committedIn(TOPICS.get(0));
        assertThat(committed).as("after a cut at step %d", step).isIn(acknowledged, asked);
        List<Integer> payments = client.committedIn(TOPICS.get(1));
        if (paymentsFlushMessages == 1) {
          assertThat(payments).as("step %d", step).isEqualTo(committed);
        } else {
          assertThat(payments).as("step %d", step).isSubsetOf(committed);
        }
        assertThat(client.stableOffset())
            .as("step %d", step)
            .isEqualTo(committed.isEmpty() ? -1 : committed.get(committed.size() - 1));
        assertThat(client.isStable("__consumer_offsets")).as("step %d", step).isTrue();
      }
    }

    private void transact(TransactionalClient client) throws TransactionalClient.Refused {
      client.init();
      for (int number = 0; number < COMMITS.size(); number++) {
        client.write(number);
        if (COMMITS.get(number)) {
          asked.add(number);
          client.end(true);
          acknowledged.add(number);
        } else {
          client.end(false);
        }
      }
    }

    /** Lets a decision be acknowledged whose markers will never be written. */
    private void loseFaithInMarkers() {
      if (disk.isDown()) {
        clock.advance(100);
      }
    }

    private Broker start() throws Exception {
      var settings = new HashMap<>(Rig.settings(Rig.DATA));
      settings.put("transaction.state.log.num.partitions", "1");
      return Broker.start(BrokerConfig.parse(settings), disk, clock, fatal::add);
    }

    private BrokerConnection connect(Broker broker) {
      return Client.answer(BrokerConnection.open(loops, broker.address(), "faults"));
    }
  }
}
