/**
 * Plain counters for the data path, which exist only on a node with an HTTP listener. They know no
 * library; {@code metrics} reads them when it is scraped.
 */
@NullMarked
package dev.freshet.server.meter;

import org.jspecify.annotations.NullMarked;
