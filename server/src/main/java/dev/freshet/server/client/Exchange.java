package dev.freshet.server.client;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/** A request, and the message that holds its answer once {@code answered} completes. */
record Exchange(
    ApiMessage request,
    short version,
    ApiMessage response,
    CompletableFuture<@Nullable Void> answered) {}
