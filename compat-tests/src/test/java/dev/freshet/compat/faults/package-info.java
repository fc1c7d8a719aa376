/**
 * Three broker processes under load from stock clients, while a seeded schedule kills, pauses and
 * separates them. The clients keep a {@link History}, which the {@link Checker} reads afterwards.
 *
 * <pre>
 * mvn verify -pl compat-tests -Dtags=faults -Dfaults=200 -Dseed=7
 * </pre>
 */
package dev.freshet.compat.faults;
