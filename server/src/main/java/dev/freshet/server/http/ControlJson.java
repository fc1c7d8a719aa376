package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.controls.ActiveFault;
import dev.freshet.server.controls.Fault;
import dev.freshet.server.controls.GroupReport;
import dev.freshet.server.controls.Position;
import dev.freshet.server.controls.RecordPage;
import dev.freshet.server.controls.StoredRecord;
import dev.freshet.server.security.acl.Access;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON forms of what the controls take and give. */
final class ControlJson {
  private ControlJson() {}

  static Fault faultIn(Request request) {
    JsonFields body =
        request.body(
            "effect", "error", "delayMs", "api", "topic", "partition", "clientId", "node", "times");
    String effect = body.text("effect");
    return new Fault(
        Stream.of(Fault.Effect.values())
            .filter(each -> word(each).equals(effect))
            .findAny()
            .orElseThrow(
                () ->
                    HttpException.badRequest(
                        "The field effect must be error, delay, disconnect or lose-answer.")),
        body.isNumber("error") ? Long.toString(body.number("error")) : body.text("error"),
        body.has("delayMs") ? Duration.ofMillis(body.number("delayMs")) : null,
        body.text("api"),
        body.text("topic"),
        body.smallNumber("partition"),
        body.text("clientId"),
        body.smallNumber("node"),
        body.smallNumber("times"));
  }

  static Object of(ActiveFault active) {
    Fault fault = active.fault();
    Duration delay = fault.delay();
    Map<String, @Nullable Object> json =
        object(
            "id", active.id(),
            "effect", word(fault.effect()),
            "error", fault.error(),
            "delayMs", delay == null ? null : delay.toMillis(),
            "api", fault.api(),
            "topic", fault.topic(),
            "partition", fault.partition(),
            "clientId", fault.clientId(),
            "node", fault.node(),
            "times", fault.times(),
            "hits", active.hits());
    json.values().removeIf(value -> value == null);
    return json;
  }

  static Object of(RecordPage page, boolean base64) {
    return object(
        "records", page.records().stream().map(record -> of(record, base64)).toList(),
        "truncated", page.truncated());
  }

  private static Object of(StoredRecord record, boolean base64) {
    return object(
        "partition", record.partition(),
        "offset", record.offset(),
        "timestamp", record.timestamp(),
        "key", text(record.key(), base64),
        "value", text(record.value(), base64),
        "headers",
            record.headers().stream()
                .map(header -> object("name", header.name(), "value", text(header.value(), base64)))
                .toList(),
        "status", word(record.status()));
  }

  static Object of(GroupReport whole, Access access) {
    GroupReport group = whole.seenBy(access);
    return object(
        "groupId", group.groupId(),
        "protocol", group.protocol(),
        "state", group.state(),
        "assignor", group.assignor(),
        "members", group.members().stream().map(ControlJson::of).toList());
  }

  private static Object of(GroupReport.Member member) {
    return object(
        "id", member.id(),
        "instanceId", member.instanceId(),
        "clientId", member.clientId(),
        "host", member.host(),
        "topics", member.topics(),
        "assignment", member.assignment());
  }

  static Object of(List<Position> positions, Access access) {
    List<Position> shown = positions.stream().filter(at -> at.isSeenBy(access)).toList();
    return object(
        "lag", shown.stream().mapToLong(Position::lag).sum(),
        "partitions", shown.stream().map(ControlJson::of).toList());
  }

  private static Object of(Position at) {
    return object(
        "topic", at.topic(),
        "partition", at.partition(),
        "committedOffset", at.committedOffset(),
        "stableOffset", at.stableOffset(),
        "endOffset", at.endOffset(),
        "lag", at.lag(),
        "commitPending", at.commitPending());
  }

  private static @Nullable String text(byte @Nullable [] bytes, boolean base64) {
    if (bytes == null) {
      return null;
    }
    return base64 ? Base64.getEncoder().encodeToString(bytes) : new String(bytes, UTF_8);
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Keeps the order of the fields, and nulls. */
  private static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int index = 0; index < namesAndValues.length; index += 2) {
      fields.put(String.valueOf(namesAndValues[index]), namesAndValues[index + 1]);
    }
    return fields;
  }
}
