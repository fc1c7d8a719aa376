/**
 * A Kafka-compatible broker, or a cluster of them, inside a test's JVM. Begin at {@link
 * dev.freshet.testkit.Freshet}. This package uses nothing but the JDK.
 */
@NullMarked
package dev.freshet.testkit;

import org.jspecify.annotations.NullMarked;
