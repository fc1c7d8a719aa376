package dev.freshet.server;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.sharegroups.ShareGroupApis;
import dev.freshet.server.client.Peers;
import dev.freshet.server.group.EndOffsets;
import dev.freshet.server.group.ShareGroupCoordinator;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataListener;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.sharestate.StateCalls;
import dev.freshet.server.sharestate.StateClient;
import dev.freshet.server.sharestate.StateCoordinator;
import dev.freshet.server.sharestate.StateRouter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes and connects the parts of share groups, when they are first needed. Its monitor guards
 * their making.
 */
final class ShareWiring implements ShareGroupApis.Parts, MetadataListener, AutoCloseable {
  private record Made(
      StateCoordinator coordinator,
      StateClient states,
      ShareGroupCoordinator groups,
      EndOffsets endOffsets) {}

  final DeliveryWiring delivery;
  private final BrokerCore core;

  /** The controller shows a change only after its listeners have run, too late for a load. */
  private volatile MetadataImage latest;

  private volatile @Nullable Made made;
  private boolean closed;

  ShareWiring(BrokerCore core) {
    this.core = core;
    delivery = new DeliveryWiring(core, () -> made().states());
    latest = core.controller().image();
    core.parts().own(this);
    core.controller().subscribe(this);
  }

  List<Api<?>> apis() {
    List<Api<?>> apis = new ArrayList<>(ShareGroupApis.of(this, core.controller()::image));
    apis.addAll(delivery.apis());
    return apis;
  }

  @Override
  public void onChange(MetadataImage next, List<TopicImage> changed, List<TopicImage> deleted) {
    latest = next;
    if (made != null || next.topic(TopicNames.SHARE_GROUP_STATE) != null) {
      made().coordinator().follow(changed, deleted);
    }
  }

  @Override
  public ShareGroupCoordinator groups() {
    return made().groups();
  }

  @Override
  public StateCalls localStates() {
    return made().coordinator();
  }

  @Override
  public EndOffsets endOffsets() {
    return made().endOffsets();
  }

  StateCalls states() {
    return made().states();
  }

  private Made made() {
    Made parts = made;
    return parts != null ? parts : make();
  }

  private synchronized Made make() {
    Made parts = made;
    if (parts == null) {
      var coordinator =
          StateCoordinator.start(() -> latest, core.partitions(), core.peers(), core.environment());
      var router = new StateRouter(core.controller(), coordinator, newPeers(), core.environment());
      var states = new StateClient(router, core.environment());
      parts =
          new Made(
              coordinator,
              states,
              new ShareGroupCoordinator(core.groups(), states),
              new EndOffsets(core.partitions(), newPeers()));
      made = parts;
      if (closed) {
        coordinator.close();
      }
    }
    return parts;
  }

  private @Nullable Peers newPeers() {
    return core.peers() == null ? null : core.peers().get();
  }

  @Override
  public void close() {
    Made parts;
    synchronized (this) {
      closed = true;
      parts = made;
    }
    if (parts != null) {
      parts.coordinator().close();
    }
  }
}
