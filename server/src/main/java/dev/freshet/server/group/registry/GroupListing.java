package dev.freshet.server.group.registry;

/** A group as ListGroups shows it. */
public record GroupListing(String groupId, String type, String state, String protocolType) {}
