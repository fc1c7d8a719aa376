package dev.freshet.server.group;

import dev.freshet.server.group.registry.GroupListing;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** The groups that a broker coordinates; none if there is an error. */
public record ListedGroups(Errors error, List<GroupListing> groups) {}
