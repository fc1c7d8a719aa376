package dev.freshet.server.group;

/**
 * How far a group has got, and how often it has rebalanced.
 *
 * @param type as ListGroups gives it
 */
public record GroupProgress(String groupId, String type, int rebalances, Standings standings) {}
