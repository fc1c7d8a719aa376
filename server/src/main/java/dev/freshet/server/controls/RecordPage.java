package dev.freshet.server.controls;

import java.util.List;

/**
 * The records that a query found, by partition and then by offset.
 *
 * @param truncated whether a limit left others out
 */
public record RecordPage(List<StoredRecord> records, boolean truncated) {}
