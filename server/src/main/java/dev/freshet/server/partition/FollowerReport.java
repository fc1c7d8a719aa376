package dev.freshet.server.partition;

import dev.freshet.server.metadata.BrokerImage;

/**
 * What a follower's fetch says of its log, once the leader has found that the logs agree.
 *
 * @param broker the follower's registration, whose epoch the fetch has shown
 * @param endOffset it has stored all below this, as durably as the topic asks
 * @param cleanedOffset it has compacted all below this
 */
public record FollowerReport(
    BrokerImage broker, long endOffset, long startOffset, long cleanedOffset) {}
