package dev.freshet.storage.codec;

import java.io.IOException;

/** Bytes are not what their format says they must be. */
public final class MalformedDataException extends IOException {
  public MalformedDataException(String message) {
    super(message);
  }

  MalformedDataException(String message, Throwable cause) {
    super(message, cause);
  }
}
