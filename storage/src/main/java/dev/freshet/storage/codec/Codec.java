package dev.freshet.storage.codec;

import org.jspecify.annotations.Nullable;

/** How the records of a batch are compressed. */
public enum Codec {
  NONE(0),
  GZIP(1),
  SNAPPY(2),
  LZ4(3),
  ZSTD(4);

  private final int id;

  Codec(int id) {
    this.id = id;
  }

  /** The number in a batch's attributes. */
  public int id() {
    return id;
  }

  public static @Nullable Codec withId(int id) {
    return switch (id) {
      case 0 -> NONE;
      case 1 -> GZIP;
      case 2 -> SNAPPY;
      case 3 -> LZ4;
      case 4 -> ZSTD;
      default -> null;
    };
  }

  public Decompressor newDecompressor() {
    return switch (this) {
      case NONE -> new PlainDecompressor();
      case GZIP -> new GzipDecompressor();
      case SNAPPY -> new SnappyDecompressor();
      case LZ4 -> new Lz4Decompressor();
      case ZSTD -> new ZstdDecompressor();
    };
  }
}
