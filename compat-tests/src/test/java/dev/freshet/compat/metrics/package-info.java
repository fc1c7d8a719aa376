/** {@code /metrics} and {@code /health}, as Prometheus and a probe see them. */
package dev.freshet.compat.metrics;
