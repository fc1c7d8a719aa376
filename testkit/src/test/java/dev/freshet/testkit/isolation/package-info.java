/** Shows, in a JVM of its own, that brokers leave nothing behind and change nothing global. */
package dev.freshet.testkit.isolation;
