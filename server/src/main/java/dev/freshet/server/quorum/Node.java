package dev.freshet.server.quorum;

import dev.freshet.server.config.ClusterConfig;
import java.util.function.Consumer;

/** Who this node is, and how it reaches the others. */
record Node(
    Member self, ClusterConfig config, Loop loop, Caller caller, Consumer<Throwable> onFatal) {}
