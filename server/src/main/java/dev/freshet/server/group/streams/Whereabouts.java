package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.StreamsMember.Endpoint;
import java.util.List;
import java.util.Map;

/** Where one member answers interactive queries, and for which partitions of which input topics. */
public record Whereabouts(
    Endpoint endpoint, Map<String, List<Integer>> active, Map<String, List<Integer>> standby) {}
