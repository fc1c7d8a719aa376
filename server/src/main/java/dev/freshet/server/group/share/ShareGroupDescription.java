package dev.freshet.server.group.share;

import dev.freshet.server.group.record.ShareGroupRecord.Assigned;
import dev.freshet.server.group.record.ShareGroupRecord.Profile;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A share group as ShareGroupDescribe shows it. */
public record ShareGroupDescription(
    Errors error,
    @Nullable String message,
    String state,
    int epoch,
    int targetEpoch,
    String assignor,
    List<Member> members) {

  /** One of its members. */
  public record Member(String id, Profile profile, Assigned assigned) {}

  public static ShareGroupDescription failed(Errors error, @Nullable String message) {
    return new ShareGroupDescription(error, message, "", 0, 0, "", List.of());
  }
}
