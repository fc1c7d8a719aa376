/**
 * The APIs that read and change the configs of topics, brokers, groups and subscriptions to client
 * metrics, and that show log levels. The tables in {@code config} say what is valid, and the
 * controller stores it.
 */
@NullMarked
package dev.freshet.server.api.configs;

import org.jspecify.annotations.NullMarked;
