package dev.freshet.server.share;

/** What a member says of the records from one offset to another, both included. */
public record Acknowledgement(long firstOffset, long lastOffset, Type type) {
  /** In the order of their codes on the wire. */
  public enum Type {
    /** There was no record at the offset. */
    GAP,
    ACCEPT,
    RELEASE,
    REJECT,
    RENEW
  }
}
