package dev.freshet.server.network;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.runtime.Clock;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/**
 * Notices a wrong advertised address, which a broker otherwise never hears of. A client that cannot
 * reach it stays on the connection that it started with, and asks again and again where its topic
 * or its group is, while nothing from its host ever comes to use them.
 *
 * <p>Only answers that point to this broker alone count, since nothing shows whether a client got
 * to another. Safe for any thread.
 */
final class Referrals {
  /** So many hosts that get through say enough of the addresses. */
  private static final int MAX_ARRIVED = 1024;

  private static final int SUSPICIOUS_COUNT = 5;

  /** A client that starts up may ask as often, but not for so long. */
  private static final long MIN_SPAN_MS = 5_000;

  /** A client that is content refreshes its metadata more seldom. */
  private static final long MAX_GAP_MS = 15_000;

  private record Origin(String listener, InetAddress host) {}

  private final int nodeId;
  private final Clock clock;
  private final Consumer<String> log;
  private final Set<Origin> arrived = ConcurrentHashMap.newKeySet();
  private final Set<String> reportedListeners = ConcurrentHashMap.newKeySet();

  Referrals(int nodeId, Clock clock, Consumer<String> log) {
    this.nodeId = nodeId;
    this.clock = clock;
    this.log = log;
  }

  Watch watch(String listener, InetSocketAddress remote, SocketAddress local) {
    return new Watch(new Origin(listener, remote.getAddress()), local);
  }

  /** One connection, until it shows that it found its broker. Its event loop owns it. */
  final class Watch {
    private final Origin origin;
    private final SocketAddress local;
    private boolean over;
    private int count;
    private long firstMs;
    private long lastMs;

    private Watch(Origin origin, SocketAddress local) {
      this.origin = origin;
      this.local = local;
    }

    boolean isOver() {
      return over;
    }

    void saw(
        String clientId,
        ApiMessage request,
        CompletableFuture<? extends ApiMessage> outcome,
        Executor loop) {
      if (isRouted(request.apiKey())) {
        over = true;
        if (arrived.size() < MAX_ARRIVED) {
          arrived.add(origin);
        }
      } else if (request instanceof MetadataRequestData
          || request instanceof FindCoordinatorRequestData) {
        var unused =
            outcome.thenAcceptAsync(answer -> gave(referralIn(request, answer), clientId), loop);
      }
    }

    private void gave(@Nullable InetSocketAddress given, String clientId) {
      if (given != null && !isWhereItConnected(given) && isPersistent()) {
        over = true;
        if (!arrived.contains(origin)
            && arrived.size() < MAX_ARRIVED
            && reportedListeners.add(origin.listener())) {
          log.accept(advice(clientId, given));
        }
      }
    }

    private boolean isWhereItConnected(InetSocketAddress given) {
      return local instanceof InetSocketAddress own
          && own.getPort() == given.getPort()
          && (given.getHostString().equals(own.getAddress().getHostAddress())
              || (given.getHostString().equals("localhost")
                  && own.getAddress().isLoopbackAddress()));
    }

    private boolean isPersistent() {
      long nowMs = clock.monotonicMs();
      if (count == 0 || nowMs - lastMs > MAX_GAP_MS) {
        count = 0;
        firstMs = nowMs;
      }
      lastMs = nowMs;
      return ++count >= SUSPICIOUS_COUNT && nowMs - firstMs >= MIN_SPAN_MS;
    }

    private String advice(String clientId, InetSocketAddress given) {
      return "The client \""
          + ConfigException.printable(clientId)
          + "\" at "
          + origin.host().getHostAddress()
          + " keeps asking for this broker's address and never comes back. It was given "
          + NetworkServer.hostAndPort(given.getHostString(), given.getPort())
          + ". If it cannot reach that, change "
          + origin.listener()
          + " in advertised.listeners (KAFKA_ADVERTISED_LISTENERS in a container).";
    }
  }

  /** Whether a client sends this only to an address that it was given. */
  private static boolean isRouted(short apiKey) {
    return switch (apiKey) {
      case 0, 1, 2, 61 -> true; // Produce, Fetch, ListOffsets, DescribeProducers
      case 8, 9, 11, 12, 15, 68, 69 -> true; // Offsets, membership and descriptions of groups
      case 24, 25, 26, 65 -> true; // Transactions
      default -> false;
    };
  }

  /** This broker's address, if the answer sends its client there and nowhere else. */
  private @Nullable InetSocketAddress referralIn(ApiMessage request, ApiMessage answer) {
    if (request instanceof MetadataRequestData asked
        && answer instanceof MetadataResponseData metadata) {
      // Tools and monitors ask for all topics or none, or take care not to create one.
      boolean meansToUse =
          asked.topics() != null && !asked.topics().isEmpty() && asked.allowAutoTopicCreation();
      MetadataResponseBroker own = metadata.brokers().find(nodeId);
      return meansToUse && own != null && leadsAll(metadata)
          ? InetSocketAddress.createUnresolved(own.host(), own.port())
          : null;
    }
    if (answer instanceof FindCoordinatorResponseData found) {
      if (found.coordinators().isEmpty()) {
        return ifOwn(found.errorCode(), found.nodeId(), found.host(), found.port());
      }
      var first = found.coordinators().get(0);
      return ifOwn(first.errorCode(), first.nodeId(), first.host(), first.port());
    }
    return null;
  }

  private @Nullable InetSocketAddress ifOwn(short errorCode, int id, String host, int port) {
    return errorCode == 0 && id == nodeId && !host.isEmpty()
        ? InetSocketAddress.createUnresolved(host, port)
        : null;
  }

  private boolean leadsAll(MetadataResponseData metadata) {
    for (MetadataResponseTopic topic : metadata.topics()) {
      if (topic.errorCode() != 0) {
        return false;
      }
      for (MetadataResponsePartition partition : topic.partitions()) {
        if (partition.leaderId() != nodeId) {
          return false;
        }
      }
    }
    return true;
  }
}
