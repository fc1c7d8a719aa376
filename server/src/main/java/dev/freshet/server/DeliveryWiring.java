package dev.freshet.server;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.sharefetch.Desk;
import dev.freshet.server.api.sharefetch.ShareFetchApis;
import dev.freshet.server.config.ShareDeliverySettings;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.server.share.DeliveryTools;
import dev.freshet.server.share.SharePartitions;
import dev.freshet.server.share.ShareSessions;
import dev.freshet.server.share.deadletter.Courier;
import dev.freshet.server.share.deadletter.DeadLetterTopics;
import dev.freshet.server.sharestate.ShareStates;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes the parts that deliver records to share groups, when the first share consumer comes. */
final class DeliveryWiring implements AutoCloseable {
  private static final int WINDOWS_HEAP_SHARE = 8;
  private static final int MAX_SESSION_PARTITIONS = 500_000;
  private static final int HEAP_BYTES_PER_SESSION_PARTITION = 2000;

  private final BrokerCore core;
  private final Supplier<ShareStates> states;
  private volatile @Nullable Desk desk;

  DeliveryWiring(BrokerCore core, Supplier<ShareStates> states) {
    this.core = core;
    this.states = states;
  }

  List<Api<?>> apis() {
    return ShareFetchApis.of(this::desk);
  }

  /** Null until a share consumer has come. */
  @Nullable Desk deskInUse() {
    return desk;
  }

  /** Comes before connections are closed, since a stop of the broker is no failed delivery. */
  @Override
  public void close() {
    Desk made = desk;
    if (made != null) {
      made.shares().close();
    }
  }

  private Desk desk() {
    Desk made = desk;
    return made != null ? made : makeDesk();
  }

  private synchronized Desk makeDesk() {
    Desk made = desk;
    if (made == null) {
      Supplier<MetadataImage> image = core.controller()::image;
      Clock clock = core.tools().clock();
      var courier =
          new Courier(
              core.partitions(), core.tools(), core.peers() == null ? null : core.peers().get());
      var letters = new DeadLetterTopics(core.controller(), courier, core.tools(), core.recordIo());
      HeapBudget heap = core.environment().heap();
      long heapBytes = heap.heapBytes();
      var sessions =
          new ShareSessions(
              image.get().brokerConfig().get(ShareDeliverySettings.MAX_SESSIONS),
              (int) Math.min(MAX_SESSION_PARTITIONS, heapBytes / HEAP_BYTES_PER_SESSION_PARTITION));
      made =
          new Desk(
              new SharePartitions(
                  new DeliveryTools(states.get(), letters, image, clock, core.recordIo()),
                  heapBytes / WINDOWS_HEAP_SHARE,
                  heap),
              sessions,
              core.partitions(),
              image,
              core.recordIo(),
              clock,
              new RareLog(LoggerFactory.getLogger(Desk.class), clock));
      desk = made;
    }
    return made;
  }
}
