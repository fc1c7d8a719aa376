package dev.freshet.compat.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Port;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * A broker with the standard authorizer. Its usual port is anonymous, and on another users log in
 * with SASL PLAIN. The user {@code admin} may do everything.
 */
final class GuardedBroker implements AutoCloseable {
  static final String ADMIN = "admin";
  static final String ANONYMOUS = "ANONYMOUS";

  private static final String MODULE =
      "org.apache.kafka.common.security.plain.PlainLoginModule required ";

  final BrokerProcess process;
  private final Port loginPort = Port.reserve();
  private Admin admin;

  GuardedBroker(Collection<String> users) {
    this(BrokerProcess.create(), ADMIN, users);
    // On Kafka even a single node talks to its controller, and must not do so anonymously.
    process.set(
        "listener.security.protocol.map",
        "PLAINTEXT:PLAINTEXT,LOGIN:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT");
    process.set("sasl.mechanism.controller.protocol", "PLAIN");
    process.set("listener.name.controller.plain.sasl.jaas.config", accounts(ADMIN, List.of()));
  }

  /** For a node of a cluster, which logs in to the others as one of the users. */
  GuardedBroker(BrokerProcess process, String self, Collection<String> users) {
    this.process = process;
    process
        .set(
            "listeners",
            "PLAINTEXT://%s,LOGIN://%s,CONTROLLER://%s"
                .formatted(process.bootstrap(), loginAddress(), process.controllerAddress()))
        .set(
            "listener.security.protocol.map",
            "PLAINTEXT:PLAINTEXT,LOGIN:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT")
        .set("inter.broker.listener.name", "LOGIN")
        .set("sasl.enabled.mechanisms", "PLAIN")
        .set("sasl.mechanism.inter.broker.protocol", "PLAIN")
        .set("listener.name.login.plain.sasl.jaas.config", accounts(self, users))
        .set("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
        .set("super.users", "User:" + ADMIN)
        .set("offsets.topic.num.partitions", 1)
        .set("share.coordinator.state.topic.num.partitions", 1)
        .set("transaction.state.log.num.partitions", 1);
  }

  /** Guards every node of a cluster. */
  static List<GuardedBroker> nodesOf(ClusterProcess cluster, String self, String... others) {
    List<String> users = Stream.concat(Stream.of(others), Stream.of(self)).toList();
    return cluster.nodes().stream().map(node -> new GuardedBroker(node, self, users)).toList();
  }

  private static String accounts(String self, Collection<String> users) {
    return Stream.concat(Stream.of(ADMIN), users.stream())
        .map(user -> " user_%s=\"%s\"".formatted(user, passwordOf(user)))
        .collect(Collectors.joining("", loginOf(self), ";"));
  }

  private static String loginOf(String user) {
    return MODULE + "username=\"%s\" password=\"%s\"".formatted(user, passwordOf(user));
  }

  static String passwordOf(String user) {
    return user + "-secret";
  }

  private String loginAddress() {
    return BrokerProcess.HOST + ":" + loginPort.number();
  }

  GuardedBroker start() {
    process.start();
    return this;
  }

  RawClient connect(String user) {
    if (user.equals(ANONYMOUS)) {
      return process.connect();
    }
    var client = new RawClient(BrokerProcess.HOST, loginPort.number());
    client.call(new SaslHandshakeRequestData().setMechanism("PLAIN"), 1);
    byte[] token = ("\0" + user + "\0" + passwordOf(user)).getBytes(UTF_8);
    SaslAuthenticateResponseData answer =
        client.call(new SaslAuthenticateRequestData().setAuthBytes(token), 2);
    assertThat(answer.errorCode()).as(answer.errorMessage()).isZero();
    return client;
  }

  /** Sends one request on a connection of its own. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // The request decides the type of its answer.
  <R extends ApiMessage> R call(String user, ApiMessage request, int version) {
    try (var client = connect(user)) {
      return client.call(request, version);
    }
  }

  /** The given settings, and those with which a stock client logs in. */
  Map<String, Object> clientConfig(String user, Map<String, ?> config) {
    var all = new HashMap<String, Object>(config);
    all.put("bootstrap.servers", loginAddress());
    all.put("security.protocol", "SASL_PLAINTEXT");
    all.put("sasl.mechanism", "PLAIN");
    all.put("sasl.jaas.config", loginOf(user) + ";");
    return all;
  }

  Admin admin() {
    if (admin == null) {
      admin = Admin.create(clientConfig(ADMIN, Map.of()));
    }
    return admin;
  }

  Topic createTopic(String name) throws Exception {
    var topic =
        new Topic(
            name,
            admin().createTopics(List.of(new NewTopic(name, 1, (short) 1))).topicId(name).get());
    try (var client = connect(ADMIN)) {
      Eventually.holds(() -> assertThat(client.endOffset(topic, 0)).isZero());
    }
    return topic;
  }

  /** Creates ACLs, and waits until they are in force. */
  void create(Collection<AclBinding> acls) throws Exception {
    admin().createAcls(acls).all().get();
    Eventually.holds(() -> assertThat(acls()).containsAll(acls));
  }

  void create(AclBinding... acls) throws Exception {
    create(List.of(acls));
  }

  void delete(AclBinding acl) throws Exception {
    admin().deleteAcls(List.of(acl.toFilter())).all().get();
    Eventually.holds(() -> assertThat(acls()).doesNotContain(acl));
  }

  Collection<AclBinding> acls() throws Exception {
    return admin().describeAcls(AclBindingFilter.ANY).values().get();
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
    process.close();
    loginPort.close();
  }
}
