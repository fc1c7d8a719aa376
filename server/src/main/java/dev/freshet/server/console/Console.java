package dev.freshet.server.console;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.Operation.DESCRIBE_CONFIGS;
import static dev.freshet.server.security.acl.Operation.READ;

import dev.freshet.server.advice.Inspection;
import dev.freshet.server.client.NamedPartition;
import dev.freshet.server.client.Peers;
import dev.freshet.server.console.ask.Brokers;
import dev.freshet.server.console.ask.ListSegments;
import dev.freshet.server.console.ask.LocalBroker;
import dev.freshet.server.console.ask.ShownRecord;
import dev.freshet.server.console.ask.Survey;
import dev.freshet.server.console.ask.Unanswered;
import dev.freshet.server.http.HttpException;
import dev.freshet.server.http.JsonFields;
import dev.freshet.server.http.Need;
import dev.freshet.server.http.Request;
import dev.freshet.server.http.Response;
import dev.freshet.server.http.Route;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.security.acl.ResourceType;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The console's table of routes. docs/console.md describes each. */
public final class Console implements AutoCloseable {
  private static final int MAX_GROUPS_PER_BROKER = 5000;
  private static final int MAX_SEGMENTS = 1000;
  private static final long SURVEY_TIMEOUT_MS = 5000;
  private static final long READ_TIMEOUT_MS = 20_000;
  private static final int MAX_READS = 2;
  private static final String SEARCH =
      "/api/topics/{topic}/records?partition&from&at&key&text&limit";

  private final LocalBroker node;
  private final Brokers readers;
  private final Sampler sampler;

  /** Reading takes memory and a core, which are the clients' first. */
  private final Semaphore reads = new Semaphore(MAX_READS, true);

  private final Semaphore inspections = new Semaphore(1, true);

  /**
   * Makes the console of a broker. It does nothing until somebody looks.
   *
   * @param peers null on a single node
   * @param background for samples that nobody waits for
   */
  public Console(
      LocalBroker node, @Nullable Supplier<Peers> peers, Clock clock, Executor background) {
    this.node = node;
    Brokers surveyed = new Brokers(node, peers == null ? null : peers.get(), SURVEY_TIMEOUT_MS);
    readers = new Brokers(node, peers == null ? null : peers.get(), READ_TIMEOUT_MS);
    sampler = new Sampler(() -> surveyed.askEach(surveys()), this::image, clock, background);
  }

  /** For a node that is only a controller, and so has no way into the brokers' listeners. */
  public static Route elsewhere() {
    return Route.of(
        "GET /",
        Need.LOGIN,
        request -> {
          throw notFound("This node is only a controller. Open the console of any broker.");
        });
  }

  public List<Route> routes() {
    List<Route> routes = new ArrayList<>(Pages.routes());
    Need describe = Need.onTopic(DESCRIBE);
    Need read = Need.onTopic(READ);
    Collections.addAll(
        routes,
        route("GET /api/overview", Need.LOGIN, request -> Overview.of(look(request))),
        route("GET /api/topics", Need.LOGIN, this::topics),
        route("GET /api/topics/{topic}", describe, this::topic),
        route("GET /api/topics/{topic}/configs", Need.onTopic(DESCRIBE_CONFIGS), this::configs),
        route(
            "GET /api/topics/{topic}/segments?partition",
            describe.and(Need.onCluster(DESCRIBE)),
            this::segments),
        route("GET " + SEARCH, read, reading(request -> search(request, null, null))),
        route("POST " + SEARCH, read, reading(this::searchOn)),
        route("GET /api/topics/{topic}/record?partition&offset", read, reading(this::record)),
        route("GET /api/topics/{topic}/advice?with", read, this::advice),
        route("GET /api/groups", Need.LOGIN, this::groups),
        // Not in the path, where a browser would take an id such as ".." for a step up.
        route("GET /api/group?id&topic&partition", Need.LOGIN, this::group));
    return routes;
  }

  private static Route route(String line, Need need, Function<Request, Object> handler) {
    return Route.of(
        line,
        need,
        request -> {
          try {
            return Response.json(handler.apply(request));
          } catch (Unanswered e) {
            throw unavailable(String.valueOf(e.getMessage()));
          }
        });
  }

  private Function<Request, Object> reading(Function<Request, Object> handler) {
    return request -> inTurn(reads, request, () -> handler.apply(request));
  }

  private static Object inTurn(Semaphore turns, Request request, Supplier<Object> work) {
    turns.acquireUninterruptibly();
    try {
      if (!request.isWanted()) {
        throw unavailable("The client has gone.");
      }
      return work.get();
    } finally {
      turns.release();
    }
  }

  private Map<Integer, Survey> surveys() {
    Map<Integer, Survey> surveys = new HashMap<>();
    for (BrokerImage broker : image().liveBrokers()) {
      surveys.put(broker.nodeId(), new Survey(MAX_GROUPS_PER_BROKER));
    }
    return surveys;
  }

  private Object topics(Request request) {
    Sight sight = look(request);
    return Map.of(
        "topics", sight.topics().stream().map(each -> TopicViews.summary(sight, each)).toList());
  }

  private Object topic(Request request) {
    return TopicViews.detail(look(request), topicOf(request));
  }

  private Object configs(Request request) {
    return Map.of("configs", TopicViews.configs(image(), topicOf(request)));
  }

  private Object segments(Request request) {
    TopicImage topic = topicOf(request);
    int partition = (int) required(request, "partition", topic.partitions().size() - 1L);
    return readers.ask(
        leaderOf(topic, partition),
        new ListSegments(topic.id().toString(), partition, MAX_SEGMENTS));
  }

  /** A cursor of many partitions would not fit in a URL. */
  private Object searchOn(Request request) {
    JsonFields body = request.body("cursor", "after");
    return search(request, body.text("cursor"), body.text("after"));
  }

  private Object search(Request request, @Nullable String cursor, @Nullable String after) {
    return new RecordSearch(topicOf(request), request, cursor, after).run(readers);
  }

  private Object record(Request request) {
    TopicImage topic = topicOf(request);
    int partition = (int) required(request, "partition", topic.partitions().size() - 1L);
    long offset = required(request, "offset", Long.MAX_VALUE - 1);
    ShownRecord record =
        RecordSearch.one(readers, topic, partition, leaderOf(topic, partition), offset);
    if (record == null) {
      throw notFound(
          "There is no record at this offset. It was deleted, is a transaction's marker, or is yet to be written.");
    }
    return record;
  }

  private Object advice(Request request) {
    List<String> names = new ArrayList<>(List.of(request.path("topic")));
    names.addAll(request.all("with"));
    if (names.size() > Inspection.MAX_TOPICS) {
      throw HttpException.badRequest("Compare " + Inspection.MAX_TOPICS + " topics at most.");
    }
    names.forEach(name -> request.require(READ, ResourceType.TOPIC, name));
    var keys =
        new ClusterKeys(readers, names.stream().map(this::topicNamed).toList(), request::isWanted);
    return inTurn(inspections, request, keys::inspect);
  }

  private Object groups(Request request) {
    Sight sight = look(request);
    return Map.of(
        "groups", sight.groups().stream().map(each -> GroupViews.summary(sight, each)).toList(),
        "complete", sight.snapshot().hasAllGroups());
  }

  private Object group(Request request) {
    String id = request.text("id");
    if (id == null) {
      throw HttpException.badRequest("Give the group's id.");
    }
    request.require(DESCRIBE, ResourceType.GROUP, id);
    String topic = request.text("topic");
    NamedPartition chosen =
        topic == null
            ? null
            : new NamedPartition(topic, (int) required(request, "partition", Integer.MAX_VALUE));
    Sight sight = look(request);
    GroupState group = sight.snapshot().groups().get(id);
    if (group == null) {
      throw sight.snapshot().hasAllGroups()
          ? notFound("There is no group " + HttpException.quoted(id) + ".")
          : unavailable("The group was not found, but not every coordinator has answered.");
    }
    return GroupViews.detail(sight, group, chosen);
  }

  private Sight look(Request request) {
    return sampler.look(request.access());
  }

  private MetadataImage image() {
    return node.controller().image();
  }

  private TopicImage topicOf(Request request) {
    return topicNamed(request.path("topic"));
  }

  private TopicImage topicNamed(String name) {
    TopicImage topic = image().topic(name);
    if (topic == null) {
      throw notFound("There is no topic " + HttpException.quoted(name) + ".");
    }
    return topic;
  }

  private static int leaderOf(TopicImage topic, int index) {
    PartitionImage partition = topic.partitions().get(index);
    if (!partition.hasLeader()) {
      throw unavailable("Partition " + index + " has no leader.");
    }
    return partition.leader();
  }

  private static long required(Request request, String name, long max) {
    long number = request.number(name, max, -1);
    if (number < 0) {
      throw HttpException.badRequest("Give the " + name + ".");
    }
    return number;
  }

  private static HttpException notFound(String message) {
    return new HttpException(HttpResponseStatus.NOT_FOUND, message);
  }

  private static HttpException unavailable(String message) {
    return new HttpException(HttpResponseStatus.SERVICE_UNAVAILABLE, message);
  }

  @Override
  public void close() {
    sampler.close();
  }
}
