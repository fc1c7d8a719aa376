package dev.freshet.compat.delivery;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.SharedBroker;
import java.util.Collections;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** Gives each test a new partition on the shared broker, a share group, and two raw members. */
@SharedBroker
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OneQueue {
  BrokerProcess broker;
  Admin admin;

  OnePartition log;
  ShareQueue queue;
  RawWorker ann;
  RawWorker bob;

  @BeforeAll
  void connect(BrokerProcess shared) {
    broker = shared;
    admin = shared.admin();
  }

  @AfterAll
  void disconnect() {
    admin.close();
  }

  @BeforeEach
  void createQueue() {
    log = OnePartition.create(broker);
    queue = ShareQueue.create(admin, broker.bootstrap(), log.topic());
    ann = new RawWorker(broker, queue).join();
    bob = new RawWorker(broker, queue);
  }

  @AfterEach
  void closeQueue() {
    ann.close();
    bob.close();
    log.close();
  }

  /** Appends one batch of so many records. */
  void append(int count) {
    log.append(Batch.of(Collections.nCopies(count, "job").toArray(String[]::new)));
  }
}
