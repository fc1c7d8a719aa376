package dev.freshet.compat.access;

import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** One row of the matrix: a request, what it needs, and what it gets with and without that. */
final class Attempt {
  private static final Pattern ERROR_CODE = Pattern.compile("[eE]rrorCode=(-?\\d+)");

  final ApiKeys api;
  final BiFunction<Scene, Integer, ApiMessage> request;

  /** In the order in which they are checked. */
  final List<Right> needs;

  /** Other rights that would do in place of the last need, and which a denied user lacks too. */
  List<Right> alternatives = List.of();

  IntPredicate versions = version -> true;
  Set<Errors> outcome = Set.of();
  Errors refusal;

  /** For an API that answers anyone: what its answer mentions only to those who are allowed. */
  String secret;

  Attempt(ApiKeys api, BiFunction<Scene, Integer, ApiMessage> request, Right... needs) {
    this.api = api;
    this.request = request;
    this.needs = List.of(needs);
  }

  Attempt or(Right... rights) {
    alternatives = List.of(rights);
    return this;
  }

  Attempt in(IntPredicate wanted) {
    versions = wanted;
    return this;
  }

  /** The errors that an allowed user gets in the latest version, as the request is made to fail. */
  Attempt thenFails(Errors... errors) {
    outcome = Set.of(errors);
    return this;
  }

  /** For an error other than that of the missing right. */
  Attempt refusedWith(Errors error) {
    refusal = error;
    return this;
  }

  Attempt reveals(String text) {
    secret = text;
    return this;
  }

  /** Every error anywhere in an answer. */
  static Set<Errors> errorsIn(ApiMessage answer) {
    return ERROR_CODE
        .matcher(answer.toString())
        .results()
        .map(found -> Errors.forCode(Short.parseShort(found.group(1))))
        .filter(error -> error != Errors.NONE)
        .collect(Collectors.toSet());
  }

  @Override
  public String toString() {
    return api.name
        + " with "
        + needs.stream()
            .map(need -> need.operation() + " on " + need.pattern().resourceType())
            .toList();
  }
}
