/**
 * The program behind {@code compat-tests/benchmark}: it runs Freshet and Apache Kafka in turn on
 * the same workloads and prints the figures. Nothing here is a test, and nothing fails for being
 * slow. A run does fail when data is missing or an answer carries an error.
 */
package dev.freshet.compat.benchmark;
