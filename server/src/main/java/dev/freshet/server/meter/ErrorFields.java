package dev.freshet.server.meter;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a generated message keeps error codes: in its own fields, and in the items of its lists.
 * The classes share no interface for that, so it is looked up once for each.
 */
record ErrorFields(List<Method> codes, Map<Method, ErrorFields> lists) {
  static ErrorFields of(Class<?> message) {
    List<Method> codes = new ArrayList<>();
    Map<Method, ErrorFields> lists = new HashMap<>();
    for (Method getter : message.getDeclaredMethods()) {
      if (!Modifier.isPublic(getter.getModifiers()) || getter.getParameterCount() > 0) {
        continue;
      }
      if (getter.getReturnType() == short.class
          && getter.getName().matches("errorCode|.*ErrorCode")) {
        codes.add(getter);
      } else if (itemsOf(getter) instanceof Class<?> item
          && item.getNestHost() == message.getNestHost()) {
        ErrorFields inItem = of(item);
        if (!inItem.codes.isEmpty() || !inItem.lists.isEmpty()) {
          lists.put(getter, inItem);
        }
      }
    }
    return new ErrorFields(codes, lists);
  }

  /** A list is a {@code List<Item>}, or a class of its own that extends a collection of items. */
  private static @Nullable Type itemsOf(Method getter) {
    Class<?> returned = getter.getReturnType();
    Type list =
        returned == List.class ? getter.getGenericReturnType() : returned.getGenericSuperclass();
    return Collection.class.isAssignableFrom(returned) && list instanceof ParameterizedType generic
        ? generic.getActualTypeArguments()[0]
        : null;
  }

  void countIn(Object message, ApiMeter meter) {
    try {
      for (Method code : codes) {
        meter.count((Short) code.invoke(message));
      }
      for (var list : lists.entrySet()) {
        if (list.getKey().invoke(message) instanceof Collection<?> items) {
          for (Object item : items) {
            list.getValue().countIn(item, meter);
          }
        }
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("A getter of " + message.getClass() + " failed", e);
    }
  }
}
