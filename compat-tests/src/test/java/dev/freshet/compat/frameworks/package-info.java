/**
 * Kafka Streams, Spark, Connect and MirrorMaker at work on the broker, each in processes of its
 * own. Run {@code compat-tests/frameworks/install} first, then Maven with {@code
 * -Dtags=frameworks}. What the processes print is kept in {@code compat-tests/target/frameworks}.
 */
package dev.freshet.compat.frameworks;
