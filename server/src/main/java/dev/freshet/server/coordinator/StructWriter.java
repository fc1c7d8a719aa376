package dev.freshet.server.coordinator;

import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes one struct of a flexible record version: its fields in order, and then the tagged ones.
 */
public final class StructWriter {
  public final FieldWriter fields;
  private final Map<Integer, StructWriter> tagged = new TreeMap<>();

  public StructWriter(FieldWriter fields) {
    this.fields = fields;
  }

  public <T> void array(Collection<T> items, BiConsumer<FieldWriter, T> write) {
    fields.compactLength(items.size());
    items.forEach(item -> write.accept(fields, item));
  }

  public <T> void structs(Collection<T> items, BiConsumer<StructWriter, T> write) {
    array(items, (out, item) -> struct(item, write));
  }

  public <T> void nullableStruct(@Nullable T item, BiConsumer<StructWriter, T> write) {
    fields.int8(item == null ? -1 : 1);
    if (item != null) {
      struct(item, write);
    }
  }

  /** Writes structs of a key and a value, in the order of the keys. */
  public void pairs(Map<String, String> pairs) {
    structs(
        new TreeMap<>(pairs).entrySet(),
        (struct, pair) ->
            struct.fields.compactString(pair.getKey()).compactString(pair.getValue()));
  }

  /** Adds a tagged field, and returns where to write its value. */
  public StructWriter tagged(int tag) {
    return tagged.computeIfAbsent(tag, key -> new StructWriter(new FieldWriter()));
  }

  /** Ends the outermost struct. */
  public byte[] toArray() {
    end();
    return fields.toArray();
  }

  private <T> void struct(T item, BiConsumer<StructWriter, T> write) {
    var struct = new StructWriter(fields);
    write.accept(struct, item);
    struct.end();
  }

  private void end() {
    fields.unsignedVarint(tagged.size());
    tagged.forEach(
        (tag, field) -> {
          byte[] bytes = field.fields.toArray();
          fields.unsignedVarint(tag).unsignedVarint(bytes.length).raw(bytes);
        });
  }
}
