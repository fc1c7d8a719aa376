/** The path of a record: Produce, the log on disk, Fetch and the offset look-ups. */
package dev.freshet.compat.records;
