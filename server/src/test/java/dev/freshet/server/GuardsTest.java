package dev.freshet.server;

import static dev.freshet.server.config.AccessSettings.STANDARD_AUTHORIZER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Caller;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.EmptyImage;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.replication.PlainCall;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Acls;
import dev.freshet.server.security.acl.StandardAuthorizer;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.Type;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Walks the table of APIs, so that none can be added without a guard that works. */
class GuardsTest {
  /** What anyone may ask. The answers of the first three are censored. */
  private static final Set<String> OPEN =
      Set.of(
          "ListGroups",
          "ListTransactions",
          "DescribeCluster",
          "ApiVersions",
          "SaslHandshake",
          "SaslAuthenticate");

  /**
   * Their handlers run for anyone: Metadata's without the denied topics, while Fetch's checks each.
   */
  private static final Set<String> SHARING_THE_WORK = Set.of("Metadata", "Fetch");

  /** Their handlers refuse everyone, whatever the ACLs. */
  private static final Set<String> SWITCHED_OFF =
      Set.of(
          "CreateDelegationToken",
          "RenewDelegationToken",
          "ExpireDelegationToken",
          "DescribeDelegationToken");

  private static List<Api<?>> apis;
  private static MetadataImage image;
  private static Access nobody;

  @BeforeAll
  static void readTheTable(@TempDir Path folder) throws Exception {
    var config =
        BrokerConfig.parse(
            Map.of(
                "listeners",
                "PLAINTEXT://127.0.0.1:0",
                "log.dirs",
                folder.toString(),
                "authorizer.class.name",
                STANDARD_AUTHORIZER));
    try (Broker broker = Broker.start(config, Throwable::printStackTrace)) {
      apis = broker.apis();
    }
    image = EmptyImage.of(config);
    nobody =
        new StandardAuthorizer(config, () -> Acls.NONE, new ManualClock())
            .accessOf("User:nobody", InetAddress.getLoopbackAddress());
  }

  static Stream<String> names() {
    return apis.stream().map(Api::name);
  }

  @ParameterizedTest
  @MethodSource("names")
  void withoutAclsOnlyOpenApisReachTheirHandler(String name) {
    Api<?> api = find(name);
    for (short version = (short) api.minVersion(); version <= api.maxVersion(); version++) {
      boolean reached = reachesHandler(api, version);
      if (SWITCHED_OFF.contains(name)) {
        assertThat(answerOf(api, version).toString())
            .contains("errorCode=" + Errors.DELEGATION_TOKEN_REQUEST_NOT_ALLOWED.code());
      } else if (!SHARING_THE_WORK.contains(name)) {
        assertThat(reached).as("%s, version %d", name, version).isEqualTo(OPEN.contains(name));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("names")
  void aRefusalIsAnAnswerOfItsApiThatCarriesTheError(String name) {
    Api<?> api = find(name);
    for (short version = (short) api.minVersion(); version <= api.maxVersion(); version++) {
      ApiMessage refusal = refusalOf(api, version);
      ApiMessage received = ApiMessageType.fromApiKey((short) api.key()).newResponse();
      assertThat(refusal).hasSameClassAs(received);

      received.read(MessageUtil.toByteBufferAccessor(refusal, version), version);
      // These early versions have no place for an error.
      boolean mute = name.equals("DescribeLogDirs") && version < 3;
      assertThat(received.toString().contains("rrorCode=" + Errors.POLICY_VIOLATION.code()))
          .as("version %d: %s", version, received)
          .isEqualTo(!mute);
    }
  }

  private static Api<?> find(String name) {
    return apis.stream().filter(api -> api.name().equals(name)).findAny().orElseThrow();
  }

  private static <Q extends ApiMessage> ApiMessage refusalOf(Api<Q> api, short version) {
    return api.refuse(requestOf(api, version), version, Errors.POLICY_VIOLATION);
  }

  private static <Q extends ApiMessage> ApiMessage answerOf(Api<Q> api, short version) {
    return api.handler()
        .handle(new PlainCall(version, Runnable::run), requestOf(api, version))
        .join();
  }

  private static <Q extends ApiMessage> boolean reachesHandler(Api<Q> api, short version) {
    Call call =
        (Call)
            Proxy.newProxyInstance(
                Call.class.getClassLoader(),
                new Class<?>[] {Call.class},
                (proxy, method, arguments) ->
                    method.getName().equals("version")
                        ? (Object) version
                        : (Executor) Runnable::run);
    // The stand-in for the handler never answers, so only a guard's own answer is done.
    return !api.guard()
        .get()
        .serve(new Caller(call, nobody, image), requestOf(api, version), CompletableFuture::new)
        .isDone();
  }

  /** A request in which each list has one entry, each text is "x" and each number is 1. */
  private static <Q extends ApiMessage> Q requestOf(Api<Q> api, short version) {
    Schema schema = ApiMessageType.fromApiKey((short) api.key()).requestSchemas()[version];
    ByteBuffer bytes = ByteBuffer.allocate(1024);
    schema.write(bytes, sampleOf(schema));
    Q request = api.newRequest().get();
    request.read(new ByteBufferAccessor(bytes.flip()), version);
    return request;
  }

  private static Object sampleOf(Type type) {
    if (type instanceof Schema schema) {
      var struct = new Struct(schema);
      for (BoundField field : schema.fields()) {
        struct.set(field, sampleOf(field.def.type));
      }
      return struct;
    }
    if (type.isArray()) {
      return new Object[] {sampleOf(type.arrayElementType().orElseThrow())};
    }
    return switch (type.toString().replace("COMPACT_", "").replace("NULLABLE_", "")) {
      case "STRING" -> "x";
      case "BOOLEAN" -> false;
      case "INT8" -> (byte) 1;
      case "INT16" -> (short) 1;
      case "INT32", "UINT16" -> 1;
      case "INT64" -> 1L;
      case "FLOAT64" -> 1.0;
      case "UUID" -> new Uuid(1, 1);
      case "BYTES" -> ByteBuffer.allocate(1);
      case "RECORDS" -> MemoryRecords.EMPTY;
      default -> new TreeMap<>(); // No tagged fields.
    };
  }
}
