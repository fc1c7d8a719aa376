/** Freshet's own versions of Kafka's console tools: beside the real ones, and beyond them. */
package dev.freshet.compat.standins;
