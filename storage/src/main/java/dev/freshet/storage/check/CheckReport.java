package dev.freshet.storage.check;

/** Hears what a check finds. Each text is a whole sentence or two. */
public interface CheckReport {
  /** So many more bytes have been verified. */
  void progress(int sizeBytes);

  /** Something that the next start deals with by itself, losing nothing that was synced. */
  void note(String text);

  /** Damage that is still there. */
  void damaged(String text);

  void repaired(String text);
}
