package dev.freshet.storage.folder;

/** Which committed records a log was found to lack when it was opened. */
public enum Loss {
  NONE,
  /** It ends below its stored high watermark. What it has is sound. */
  TAIL,
  /** It is damaged, or a repair gave up records. Appending to it cannot make it whole. */
  HOLES
}
