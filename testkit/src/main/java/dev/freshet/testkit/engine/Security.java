package dev.freshet.testkit.engine;

import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.MetadataRecord.AclAdded;
import dev.freshet.server.metadata.MetadataRecord.AclRemoved;
import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.Pattern;
import dev.freshet.server.security.acl.ResourceType;
import dev.freshet.testkit.User;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** The certificates, passwords and ACLs of one secured broker or cluster. Immutable. */
final class Security {
  static final String PROTOCOL = "SASL_SSL";
  static final String SUPER_USER = "freshet";

  private final Map<String, String> passwords = new TreeMap<>();
  private final Set<Acl> acls = new LinkedHashSet<>();
  private final Certificates certificates = Certificates.generate();

  Security(List<User> users) {
    passwords.put(SUPER_USER, UUID.randomUUID().toString());
    for (User user : users) {
      passwords.put(user.name(), UUID.randomUUID().toString());
      user.grants().forEach(grant -> acls.add(aclOf(user, grant)));
    }
  }

  /** The settings of a node whose listener is named after {@link #PROTOCOL}. */
  Map<String, String> nodeSettings() {
    var accounts = new StringBuilder();
    passwords.forEach((name, password) -> accounts.append(option("user_" + name, password)));
    Map<String, String> settings = new HashMap<>(trust());
    settings.put("listener.security.protocol.map", "SASL_SSL:SASL_SSL,CONTROLLER:SSL");
    settings.put("ssl.keystore.type", "PEM");
    settings.put("ssl.keystore.certificate.chain", certificates.node());
    settings.put("ssl.keystore.key", certificates.nodeKey());
    settings.put("sasl.enabled.mechanisms", "PLAIN");
    settings.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
    settings.put(
        "listener.name.sasl_ssl.plain.sasl.jaas.config", login(SUPER_USER) + accounts + ";");
    settings.put(
        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    settings.put("super.users", "User:" + SUPER_USER + ";User:" + Certificates.NODE_NAME);
    return settings;
  }

  Map<String, String> clientSettings(String user) {
    if (!passwords.containsKey(user)) {
      throw new IllegalArgumentException(
          "There is no user " + user + ". The users are " + passwords.keySet() + ".");
    }
    Map<String, String> settings = new HashMap<>(trust());
    settings.put("security.protocol", PROTOCOL);
    settings.put("sasl.mechanism", "PLAIN");
    settings.put("sasl.jaas.config", login(user) + ";");
    return settings;
  }

  /** Makes the grants the only ACLs, whatever an earlier run left in the data folder. */
  Set<Acl> grant(Decision decision) {
    Set<Acl> missing = new LinkedHashSet<>(acls);
    for (Acl stored : decision.soFar().access().acls().all()) {
      if (!missing.remove(stored)) {
        decision.add(new AclRemoved(stored));
      }
    }
    missing.forEach(acl -> decision.add(new AclAdded(acl)));
    return missing;
  }

  private Map<String, String> trust() {
    return Map.of(
        "ssl.truststore.type", "PEM", "ssl.truststore.certificates", certificates.authority());
  }

  private String login(String user) {
    return "org.apache.kafka.common.security.plain.PlainLoginModule required"
        + option("username", user)
        + option("password", String.valueOf(passwords.get(user)));
  }

  /** The name is quoted too, since a user's can hold signs that a JAAS word cannot. */
  private static String option(String name, String value) {
    return (name.startsWith("user_") ? " \"" + name + "\"" : " " + name) + "=\"" + value + "\"";
  }

  private static Acl aclOf(User user, User.Grant grant) {
    String name = grant.resourceName();
    boolean prefixed = name.length() > 1 && name.endsWith("*");
    var pattern =
        new Pattern(
            constant(ResourceType.values(), grant.resourceType()),
            prefixed ? name.substring(0, name.length() - 1) : name,
            prefixed);
    Operation operation = constant(Operation.values(), grant.operation());
    var acl = new Acl(pattern, "User:" + user.name(), "*", operation, true);
    String flaw = acl.flaw();
    if (flaw != null) {
      throw new IllegalArgumentException(user + " cannot have " + grant + ". " + flaw);
    }
    return acl;
  }

  private static <E extends Enum<E>> E constant(E[] known, String name) {
    for (E constant : known) {
      if (constant.name().equalsIgnoreCase(name)) {
        return constant;
      }
    }
    throw new IllegalArgumentException(
        "An ACL takes one of " + Arrays.toString(known) + ", unlike " + name + ".");
  }
}
