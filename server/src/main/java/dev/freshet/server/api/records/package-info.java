/** The APIs that write, read and inspect partitions. Uses partition and storage. */
@NullMarked
package dev.freshet.server.api.records;

import org.jspecify.annotations.NullMarked;
