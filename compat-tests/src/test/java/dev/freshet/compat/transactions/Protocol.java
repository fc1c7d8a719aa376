package dev.freshet.compat.transactions;

/** The two ways to run a transaction, with the latest request versions of each. */
public enum Protocol {
  OLD(11, 4, 4),
  V2(12, 5, 5);

  final int produceVersion;
  final int offsetsVersion;
  final int endVersion;

  Protocol(int produceVersion, int offsetsVersion, int endVersion) {
    this.produceVersion = produceVersion;
    this.offsetsVersion = offsetsVersion;
    this.endVersion = endVersion;
  }
}
