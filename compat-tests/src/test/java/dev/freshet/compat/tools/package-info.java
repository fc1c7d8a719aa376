/** Kafka's console tools, each run as its own process and judged by what it prints. */
package dev.freshet.compat.tools;
