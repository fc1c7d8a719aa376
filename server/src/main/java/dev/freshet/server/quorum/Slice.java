package dev.freshet.server.quorum;

import java.util.List;

/** What the leader sends a node that follows the log. */
sealed interface Slice {
  /** The entries that come next; none if the poll ran out. */
  record Entries(List<byte[]> entries) implements Slice {}

  /**
   * Part of a snapshot, for a node whose next entry is gone.
   *
   * @param checksum of the whole snapshot. Two leaders may encode the same state differently.
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Piece(long sequence, int checksum, int totalBytes, int position, byte[] bytes)
      implements Slice {}

  static Slice read(In in) {
    return in.flag()
        ? new Piece(in.int64(), in.int32(), in.int32(), in.int32(), in.bytes())
        : new Entries(in.list(In::bytes));
  }

  default byte[] toBytes() {
    Out out = new Out().flag(this instanceof Piece);
    if (this instanceof Piece piece) {
      out.int64(piece.sequence()).int32(piece.checksum()).int32(piece.totalBytes());
      out.int32(piece.position()).bytes(piece.bytes());
    } else if (this instanceof Entries slice) {
      out.list(slice.entries(), (entry, to) -> to.bytes(entry));
    }
    return out.toBytes();
  }
}
