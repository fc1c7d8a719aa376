package dev.freshet.storage.codec;

import java.io.IOException;

/** Data decompresses to more than its reader allows. */
public final class SizeLimitException extends IOException {
  SizeLimitException(long limitBytes) {
    super("The records decompress to more than " + limitBytes + " bytes");
  }
}
