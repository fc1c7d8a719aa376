package dev.freshet.server.config;

import java.util.Collection;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds the key that a mistyped one was meant to be. */
final class Spelling {
  /** No key of Kafka's is this close to a different key of Freshet's, so none counts as a typo. */
  private static final int MAX_EDITS = 2;

  private Spelling() {}

  /** The closest of the keys, or null if none is close. Case and the kind of separator are free. */
  static @Nullable String nearest(String typed, Collection<String> keys) {
    String plain = typed.toLowerCase(Locale.ROOT).replace('_', '.').replace('-', '.');
    String best = null;
    int bestEdits = MAX_EDITS + 1;
    for (String key : keys) {
      if (Math.abs(key.length() - plain.length()) < bestEdits) {
        int edits = editDistance(plain, key);
        if (edits < bestEdits) {
          best = key;
          bestEdits = edits;
        }
      }
    }
    return best;
  }

  private static int editDistance(String from, String to) {
    int[] row = new int[to.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
