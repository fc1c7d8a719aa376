package dev.freshet.server.group.classic;

/**
 * A client's wish to take part in a group's next generation.
 *
 * @param memberId empty if the client has none yet
 * @param takesIdFirst whether the client can be given an id and told to come back with it
 * @param canSkipAssignment whether the client can be told that it leads but must not assign
 */
public record JoinRequest(
    String groupId,
    String memberId,
    String protocolType,
    MemberProfile profile,
    boolean takesIdFirst,
    boolean canSkipAssignment) {}
