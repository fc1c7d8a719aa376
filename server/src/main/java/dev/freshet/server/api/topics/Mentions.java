package dev.freshet.server.api.topics;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The topics of a request, split by how often it names them. One that is named twice is ambiguous:
 * it gets one refusal, and nothing is done to it.
 *
 * @param repeated the first mention of each topic that has several
 */
record Mentions<T>(List<T> single, List<T> repeated) {
  static final String REPEATED = "The request names this topic more than once.";

  static <T> Mentions<T> of(Collection<T> topics, Function<T, String> key) {
    Map<String, T> first = new LinkedHashMap<>();
    Set<String> repeatedKeys = new HashSet<>();
    for (T topic : topics) {
      String name = key.apply(topic);
      if (first.putIfAbsent(name, topic) != null) {
        repeatedKeys.add(name);
      }
    }
    var mentions = new Mentions<T>(new ArrayList<>(), new ArrayList<>());
    first.forEach(
        (name, topic) ->
            (repeatedKeys.contains(name) ? mentions.repeated : mentions.single).add(topic));
    return mentions;
  }
}
