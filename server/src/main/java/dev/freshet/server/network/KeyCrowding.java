package dev.freshet.server.network;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.RefusedRequestException;
import java.lang.reflect.Constructor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.Readable;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.CompactArrayOf;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a request that would take the generated classes very long to decode. They keep some lists
 * in hash tables that probe linearly and grow by removing each entry, which is cubic in a run of
 * equal or colliding keys: one topic named 2,000 times takes ten seconds, inside one call. So this
 * walks the request by its schema first, and works out what the tables would cost.
 */
final class KeyCrowding {
  /** Shorter lists, and requests too small for longer ones, cost little whatever their keys. */
  private static final int FEW_ENTRIES = 16;

  private static final int SMALL_REQUEST_BYTES = 256;

  /** About a second. Ten thousand topics with numbered names take a fraction of it. */
  private static final long MAX_PROBES = 500_000_000;

  /** A table starts with room for at most this many entries, and is kept half empty. */
  private static final int MAX_FIRST_ENTRIES = 1000;

  /** A request's schemas by version, and the constructors of the entries of its keyed lists. */
  private record Shape(List<@Nullable Schema> schemas, Map<Type, Constructor<?>> keyedEntries) {}

  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> request) {
          try {
            return shapeOf(request);
          } catch (ReflectiveOperationException e) {
            throw new LinkageError(request + " is not a generated message", e);
          }
        }
      };

  private final Map<Type, Constructor<?>> keyedEntries;
  private final short version;
  private final ByteBuffer bytes;
  private final RequestReader reader;
  private int entries;
  private long probes;

  private KeyCrowding(Shape shape, short version, ByteBuffer body) {
    keyedEntries = shape.keyedEntries();
    this.version = version;
    bytes = body.slice();
    reader = new RequestReader(bytes);
  }

  /** Looks at the body of a request without consuming it. A malformed one may throw anything. */
  static void check(Class<?> request, short version, ByteBuffer body) {
    if (body.remaining() > SMALL_REQUEST_BYTES) {
      Shape shape = SHAPES.get(request);
      if (!shape.keyedEntries().isEmpty()) {
        new KeyCrowding(shape, version, body).walk(requireNonNull(shape.schemas().get(version)));
      }
    }
  }

  private static Shape shapeOf(Class<?> request) throws ReflectiveOperationException {
    Set<String> names = new HashSet<>();
    for (Class<?> nested : request.getDeclaredClasses()) {
      names.add(nested.getName());
    }
    Map<Type, Constructor<?>> keyedEntries = new HashMap<>();
    for (Class<?> nested : request.getDeclaredClasses()) {
      if (names.contains(nested.getName() + "Collection")) {
        for (Schema schema : schemasOf(nested)) {
          if (schema != null) {
            keyedEntries.put(schema, nested.getConstructor(Readable.class, short.class));
          }
        }
      }
    }
    return new Shape(schemasOf(request), keyedEntries);
  }

  private static List<@Nullable Schema> schemasOf(Class<?> message)
      throws ReflectiveOperationException {
    return Arrays.asList((Schema[]) message.getField("SCHEMAS").get(null));
  }

  private void walk(Type type) {
    if (type instanceof Schema struct) {
      if (!struct.isNullable() || reader.readByte() >= 0) {
        for (BoundField field : struct.fields()) {
          walk(field.def.type);
        }
      }
    } else if (type.isArray()) {
      int count =
          type instanceof CompactArrayOf ? reader.readUnsignedVarint() - 1 : reader.readInt();
      walkList(type.arrayElementType().orElseThrow(), Math.max(0, count));
    } else if (type instanceof TaggedFields) {
      reader.skipTaggedFields();
    } else {
      type.read(bytes);
    }
  }

  private void walkList(Type entry, int count) {
    if (count > RequestReader.MAX_FIELDS - entries) {
      throw RequestReader.tooManyFields();
    }
    entries += count;
    Constructor<?> keyed = count > FEW_ENTRIES ? keyedEntries.get(entry) : null;
    int[] hashes = new int[keyed == null ? 0 : Math.min(count, bytes.remaining())];
    for (int index = 0; index < count; index++) {
      int start = bytes.position();
      walk(entry); // First, since decoding the entry fills the lists inside it.
      if (keyed != null) {
        hashes[index] = hashOf(keyed, bytes.slice(start, bytes.position() - start));
      }
    }
    if (keyed != null) {
      for (int slots = 2 * Math.min(count, MAX_FIRST_ENTRIES) + 1; ; slots = 2 * slots + 1) {
        chargeTable(hashes, slots);
        if (slots / 2 > count) {
          break;
        }
      }
    }
  }

  private int hashOf(Constructor<?> keyed, ByteBuffer entry) {
    try {
      return keyed.newInstance(new RequestReader(entry), version).hashCode();
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("an entry of a list cannot be read", e);
    }
  }

  /** Counts the probes to fill a table of some size and, if the list outgrows it, to empty it. */
  private void chargeTable(int[] hashes, int slots) {
    int[] probesTo = new int[slots];
    for (int index = 0; index < Math.min(hashes.length, slots / 2); index++) {
      int slot = (hashes[index] & Integer.MAX_VALUE) % slots;
      int steps = 1;
      for (; probesTo[slot] != 0; steps++) {
        slot = (slot + 1) % slots;
      }
      probesTo[slot] = steps;
      charge(steps);
    }
    if (hashes.length >= slots / 2) {
      // Each removal probes again for every entry that follows in its run.
      long inRun = 0;
      for (int steps : probesTo) {
        inRun = steps == 0 ? 0 : inRun + 1;
        charge(inRun * steps / 2);
      }
    }
  }

  private void charge(long count) {
    probes += count;
    if (probes > MAX_PROBES) {
      throw new RefusedRequestException(
          "a request has a list with too many equal or colliding keys");
    }
  }
}
