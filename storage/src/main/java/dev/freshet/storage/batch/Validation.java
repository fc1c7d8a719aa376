package dev.freshet.storage.batch;

import java.util.List;

/** The verdict on a producer's batch. */
public sealed interface Validation {
  /** The batch is fit to be appended, in this form. */
  record Valid(RecordBatch batch, long decompressedBytes) implements Validation {}

  /** The batch is refused whole; some faults can be pinned on single records. */
  record Invalid(Fault fault, String message, List<RecordFault> records) implements Validation {
    Invalid(Fault fault, String message) {
      this(fault, message, List.of());
    }
  }

  /** What is wrong with the record at an index of its batch. */
  record RecordFault(int index, String message) {}

  /** The kinds of fault that clients treat differently. */
  enum Fault {
    /** Damaged on the way, so sending it again may help. */
    CORRUPT,
    MALFORMED,
    TIMESTAMP_OUT_OF_RANGE,
    TOO_LARGE,
    TOO_LARGE_DECOMPRESSED
  }
}
