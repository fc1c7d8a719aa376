package dev.freshet.server.group.classic;

import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.group.registry.MemberClaim;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** The requests of the classic protocol. A consumer group serves them too, for its old members. */
public interface ClassicProtocol {
  void join(JoinRequest request, Reply<JoinResult> reply);

  void sync(SyncRequest request, Reply<SyncResult> reply);

  void heartbeat(String groupId, MemberClaim claim, Reply<Errors> reply);

  /** Removes members, of any generation. An instance id is enough to name a static one. */
  LeaveResult leave(String groupId, List<MemberClaim> leavers);
}
