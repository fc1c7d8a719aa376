package dev.freshet.server.group.classic;

import dev.freshet.server.group.record.StoredMember;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** A group as DescribeGroups shows it. Only a stable one has a protocol and members' metadata. */
public record GroupDescription(
    Errors error,
    String state,
    String protocolType,
    String protocolName,
    List<StoredMember> members) {

  public static GroupDescription failed(Errors error) {
    return new GroupDescription(error, "", "", "", List.of());
  }
}
