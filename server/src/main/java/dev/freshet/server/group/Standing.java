package dev.freshet.server.group;

/**
 * How far a group has got in a partition.
 *
 * @param offset the committed one or, in a share group, that of the first record not done with
 * @param doneBeyond how many later records a share group is done with
 */
public record Standing(long offset, int doneBeyond) {
  public long lagBehind(long endOffset) {
    return Math.max(0, endOffset - offset - doneBeyond);
  }
}
