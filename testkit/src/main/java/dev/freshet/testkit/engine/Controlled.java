package dev.freshet.testkit.engine;

import dev.freshet.server.controls.RecordPage;
import dev.freshet.server.controls.RecordQuery;
import dev.freshet.testkit.Controls;
import dev.freshet.testkit.Requests;
import dev.freshet.testkit.StoredRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The controls that need nothing but the server's own. */
abstract class Controlled implements Controls {
  abstract Remote remote();

  @Override
  public Requests requests() {
    return new ChosenRequests(remote(), fault -> fault);
  }

  @Override
  public Requests requests(String api) {
    return new ChosenRequests(remote(), fault -> fault.api(api));
  }

  @Override
  public Instant now() {
    return remote().get(controls -> controls.now());
  }

  @Override
  public void advanceClock(Duration by) {
    remote().run(controls -> controls.advanceClock(by));
  }

  @Override
  public void compact(String topic) {
    remote().run(controls -> controls.compact(topic));
  }

  @Override
  public int expireMembers(String group) {
    return remote().get(controls -> controls.expireMembers(group));
  }

  @Override
  public List<StoredRecord> records(String topic) {
    return recordsOf(remote().get(controls -> controls.read(RecordQuery.of(topic))));
  }

  @Override
  public List<StoredRecord> awaitRecords(String topic, int count, Duration timeout) {
    return recordsOf(remote().await(waits -> waits.records(RecordQuery.of(topic), count, timeout)));
  }

  @Override
  public void awaitStableGroup(String group, int members, Duration timeout) {
    remote().await(waits -> waits.stable(group, members, timeout));
  }

  @Override
  public void awaitNoLag(String group, Duration timeout) {
    remote().await(waits -> waits.noLag(group, List.of(), timeout));
  }

  private static List<StoredRecord> recordsOf(RecordPage page) {
    return page.records().stream()
        .map(
            stored ->
                new StoredRecord(
                    stored.topic(),
                    stored.partition(),
                    stored.offset(),
                    Instant.ofEpochMilli(stored.timestamp()),
                    stored.key(),
                    stored.value(),
                    stored.headers().stream()
                        .map(header -> new StoredRecord.Header(header.name(), header.value()))
                        .toList()))
        .toList();
  }
}
