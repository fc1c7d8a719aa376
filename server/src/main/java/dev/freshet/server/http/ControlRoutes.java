package dev.freshet.server.http;

import static dev.freshet.server.security.acl.Operation.ALTER;
import static dev.freshet.server.security.acl.Operation.DELETE;
import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.Operation.READ;

import dev.freshet.server.controls.ActiveFault;
import dev.freshet.server.controls.ControlException;
import dev.freshet.server.controls.Controls;
import dev.freshet.server.controls.RecordPage;
import dev.freshet.server.controls.RecordQuery;
import dev.freshet.server.controls.Waits;
import dev.freshet.server.security.acl.ResourceType;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The controls, for tests in other languages. docs/controls.md describes each route. */
public final class ControlRoutes {
  private static final long DEFAULT_TIMEOUT_MS = 30_000;
  private static final long MAX_TIMEOUT_MS = 600_000;
  private static final int DEFAULT_RECORDS = 1000;
  private static final int MAX_RECORDS = 100_000;
  private static final long MAX_RECORD_BYTES = 4 * 1024 * 1024;

  private final Controls controls;

  private ControlRoutes(Controls controls) {
    this.controls = controls;
  }

  public static List<Route> of(Controls controls) {
    ControlRoutes own = new ControlRoutes(controls);
    Need look = Need.onCluster(DESCRIBE);
    Need alter = Need.onCluster(ALTER);
    Need describeGroup = Need.onGroup(DESCRIBE);
    return List.of(
        route("POST /controls/faults", alter, own::inject),
        route("GET /controls/faults", alter, own::listFaults),
        route("DELETE /controls/faults", alter, own::removeFaults),
        route("GET /controls/faults/{id}?minHits&timeoutMs", alter, own::showFault),
        route("DELETE /controls/faults/{id}", alter, own::removeFault),
        route("GET /controls/clock", look, request -> own.time()),
        route("POST /controls/clock/advance", alter, own::advanceClock),
        route("POST /controls/reset", alter, own::reset),
        route(
            "POST /controls/topics/{topic}/compact", alter.and(Need.onTopic(DELETE)), own::compact),
        route(
            "GET /controls/topics/{topic}/records?partition&from&limit&isolation&encoding&minCount&timeoutMs",
            Need.onTopic(READ),
            own::records),
        route("GET /controls/groups/{group}", describeGroup, own::describeGroup),
        route("GET /controls/groups/{group}/lag?topic", describeGroup, own::lag),
        route(
            "GET /controls/groups/{group}/await-stable?members&timeoutMs",
            describeGroup,
            own::awaitStable),
        route(
            "GET /controls/groups/{group}/await-no-lag?topic&timeoutMs",
            describeGroup,
            own::awaitNoLag),
        route(
            "POST /controls/groups/{group}/expire-members",
            Need.onGroup(READ),
            own::expireMembers));
  }

  private static Route route(String line, Need need, Function<Request, Object> handler) {
    return Route.of(
        line,
        need,
        request -> {
          try {
            return Response.json(handler.apply(request));
          } catch (ControlException e) {
            throw new HttpException(statusOf(e.reason()), String.valueOf(e.getMessage()));
          }
        });
  }

  private static HttpResponseStatus statusOf(ControlException.Reason reason) {
    return switch (reason) {
      case INVALID -> HttpResponseStatus.BAD_REQUEST;
      case NOT_FOUND -> HttpResponseStatus.NOT_FOUND;
      case ELSEWHERE -> HttpResponseStatus.CONFLICT;
      case UNAVAILABLE -> HttpResponseStatus.SERVICE_UNAVAILABLE;
      case TIMED_OUT -> HttpResponseStatus.GATEWAY_TIMEOUT;
    };
  }

  private Object inject(Request request) {
    return ControlJson.of(controls.inject(ControlJson.faultIn(request)));
  }

  private Object listFaults(Request unused) {
    return Map.of("faults", controls.faults().stream().map(ControlJson::of).toList());
  }

  private Object removeFaults(Request request) {
    Object removed = listFaults(request);
    controls.removeFaults();
    return removed;
  }

  private Object showFault(Request request) {
    ActiveFault fault = faultOf(request);
    waits(request).hits(fault, request.number("minHits", Integer.MAX_VALUE, 0), timeout(request));
    return ControlJson.of(fault);
  }

  private Object removeFault(Request request) {
    ActiveFault fault = faultOf(request);
    fault.remove();
    return ControlJson.of(fault);
  }

  private ActiveFault faultOf(Request request) {
    String id = request.path("id");
    return controls.faults().stream()
        .filter(fault -> Long.toString(fault.id()).equals(id))
        .findAny()
        .orElseThrow(
            () ->
                new HttpException(
                    HttpResponseStatus.NOT_FOUND,
                    "There is no fault " + HttpException.quoted(id) + "."));
  }

  private Object time() {
    return Map.of("nowMs", controls.now().toEpochMilli());
  }

  private Object advanceClock(Request request) {
    controls.advanceClock(Duration.ofMillis(request.body("ms").number("ms")));
    return time();
  }

  private Object reset(Request unused) {
    controls.reset();
    return Map.of();
  }

  private Object compact(Request request) {
    controls.compact(request.path("topic"));
    return Map.of();
  }

  private Object records(Request request) {
    int partition = (int) request.number("partition", Integer.MAX_VALUE, -1);
    int minCount = (int) request.number("minCount", MAX_RECORDS, 0);
    boolean base64 = request.choice("encoding", "utf8", "base64").equals("base64");
    Duration timeout = timeout(request);
    RecordQuery query =
        new RecordQuery(
            request.path("topic"),
            partition < 0 ? null : partition,
            request.number("from", Long.MAX_VALUE, 0),
            request.choice("isolation", "committed", "all").equals("committed"),
            (int) request.number("limit", MAX_RECORDS, Math.max(minCount, DEFAULT_RECORDS)),
            MAX_RECORD_BYTES);
    RecordPage page =
        minCount == 0 ? controls.read(query) : waits(request).records(query, minCount, timeout);
    return ControlJson.of(page, base64);
  }

  private Object describeGroup(Request request) {
    return ControlJson.of(controls.describeGroup(request.path("group")), request.access());
  }

  private Object lag(Request request) {
    return ControlJson.of(
        controls.positions(request.path("group"), topics(request)), request.access());
  }

  private Object awaitStable(Request request) {
    int members = (int) request.number("members", Integer.MAX_VALUE, -1);
    if (members < 0) {
      throw HttpException.badRequest("Say for how many members to wait, as in ?members=2.");
    }
    return ControlJson.of(
        waits(request).stable(request.path("group"), members, timeout(request)), request.access());
  }

  private Object awaitNoLag(Request request) {
    return ControlJson.of(
        waits(request).noLag(request.path("group"), topics(request), timeout(request)),
        request.access());
  }

  private Object expireMembers(Request request) {
    return Map.of("expired", controls.expireMembers(request.path("group")));
  }

  private Waits waits(Request request) {
    return controls.awaitFor(request.access(), request::isWanted);
  }

  private static List<String> topics(Request request) {
    List<String> topics = request.all("topic");
    topics.forEach(topic -> request.require(DESCRIBE, ResourceType.TOPIC, topic));
    return topics;
  }

  private static Duration timeout(Request request) {
    return Duration.ofMillis(request.number("timeoutMs", MAX_TIMEOUT_MS, DEFAULT_TIMEOUT_MS));
  }
}
