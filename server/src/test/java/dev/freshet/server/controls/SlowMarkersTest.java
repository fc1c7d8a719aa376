package dev.freshet.server.controls;

import static dev.freshet.server.controls.Lab.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.Broker;
import dev.freshet.server.Surroundings;
import dev.freshet.server.runtime.Links;
import dev.freshet.server.runtime.SystemClock;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.LocalDisk;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A disk that is slow to sync one partition, so that a commit returns before its marker is in. */
final class SlowMarkersTest {
  @TempDir Path folder;

  private volatile CompletableFuture<Void> maySync = CompletableFuture.completedFuture(null);

  @Test
  void aReadAfterACommitShowsItsRecords() throws Exception {
    var controls = new Controls();
    try (var clock = new SystemClock();
        Broker broker =
            Broker.start(
                Lab.config(folder),
                new Surroundings(disk(), clock, Links.ALL, () -> false, Throwable::printStackTrace),
                controls);
        var producer = transactionalProducer(broker)) {
      producer.initTransactions();
      producer.beginTransaction();
      Lab.send(producer, "orders", "tea");
      var read = new FutureTask<>(() -> controls.read(RecordQuery.of("orders")).records());
      var reader = new Thread(read);

      maySync = new CompletableFuture<>();
      try {
        producer.commitTransaction();
        reader.start();
        Lab.eventually(() -> read.isDone() || reader.getState() == Thread.State.TIMED_WAITING);
      } finally {
        maySync.complete(null);
      }

      assertThat(read).succeedsWithin(PATIENCE);
      assertThat(read.get()).map(StoredRecord::valueText).containsExactly("tea");
    }
  }

  private static KafkaProducer<String, String> transactionalProducer(Broker broker) {
    String servers = "127.0.0.1:" + broker.address().getPort();
    return new KafkaProducer<>(
        Map.of("bootstrap.servers", servers, "transactional.id", "shop", "retry.backoff.ms", 5),
        new StringSerializer(),
        new StringSerializer());
  }

  private Disk disk() {
    Disk real = new LocalDisk();
    return proxy(
        Disk.class,
        (unused, method, arguments) -> {
          Object result = call(real, method, arguments);
          return result instanceof DiskFile file && arguments[0].toString().contains("orders-0")
              ? gated(file)
              : result;
        });
  }

  private DiskFile gated(DiskFile file) {
    return proxy(
        DiskFile.class,
        (unused, method, arguments) -> {
          if (method.getName().equals("sync")) {
            maySync.join();
          }
          return call(file, method, arguments);
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
