package dev.freshet.server.group.classic;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.group.record.StoredMember;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A group as DescribeGroups shows it. Only a stable one has a protocol and members' metadata. */
public record GroupDescription(
    Errors error,
    @Nullable String message,
    String state,
    String protocolType,
    String protocolName,
    List<StoredMember> members) {

  public static GroupDescription failed(Errors error) {
    return new GroupDescription(error, null, "", "", "", List.of());
  }

  static GroupDescription notFound(String groupId, String why) {
    String message = "Group " + ConfigException.printable(groupId) + " " + why + ".";
    return new GroupDescription(Errors.GROUP_ID_NOT_FOUND, message, "Dead", "", "", List.of());
  }
}
