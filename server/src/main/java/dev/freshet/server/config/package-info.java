/**
 * Every setting under Kafka's name, typed, in tables ({@link BrokerSettings}, {@link
 * TopicSettings}, {@link GroupSettings}), and the immutable configurations built from them. Uses
 * nothing else of Freshet.
 */
@NullMarked
package dev.freshet.server.config;

import org.jspecify.annotations.NullMarked;
