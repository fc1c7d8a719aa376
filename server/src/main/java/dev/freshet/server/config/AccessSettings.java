package dev.freshet.server.config;

import static dev.freshet.server.config.Types.FLAG;
import static dev.freshet.server.config.Types.ints;

import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The broker settings of ACLs and quotas. {@link BrokerSettings} lists them. */
public final class AccessSettings {
  public static final String STANDARD_AUTHORIZER =
      "org.apache.kafka.metadata.authorizer.StandardAuthorizer";

  static final Table TABLE = new Table();

  private static final Setting<String> AUTHORIZER_CLASS_NAME =
      TABLE.add(
          "authorizer.class.name",
          new AuthorizerName(),
          "",
          "Turns ACLs on. Freshet has Kafka's standard authorizer built in, and takes no other.");
  public static final Setting<Set<String>> SUPER_USERS =
      TABLE.add(
          "super.users",
          new Principals(),
          Set.of(),
          "Who may do everything, whatever the ACLs say.",
          Setting.Trait.HIDDEN);
  public static final Setting<Boolean> ALLOW_EVERYONE_IF_NO_ACL_FOUND =
      TABLE.add(
          "allow.everyone.if.no.acl.found",
          FLAG,
          false,
          "Whether a resource that no ACL covers is open to all.",
          Setting.Trait.HIDDEN);
  public static final Setting<Integer> QUOTA_WINDOW_NUM =
      TABLE.add(
          "quota.window.num",
          ints(1),
          11,
          "A client may use the quota of all these windows but one in a burst.");
  public static final Setting<Integer> QUOTA_WINDOW_SIZE_SECONDS =
      TABLE.add("quota.window.size.seconds", ints(1), 1, "The length of each of those windows.");

  private AccessSettings() {}

  public static boolean hasAuthorizer(BrokerConfig config) {
    return !config.get(AUTHORIZER_CLASS_NAME).isEmpty();
  }

  private static final class AuthorizerName extends ValueType<String> {
    AuthorizerName() {
      super(Kind.STRING);
    }

    @Override
    public String expected() {
      return STANDARD_AUTHORIZER + ", or nothing";
    }

    @Override
    @Nullable String read(String text) {
      return text.isEmpty() || text.equals(STANDARD_AUTHORIZER) ? text : null;
    }
  }

  /** Semicolons part them, because the name in a certificate has commas. */
  private static final class Principals extends ValueType<Set<String>> {
    Principals() {
      super(Kind.STRING);
    }

    @Override
    public String expected() {
      return "principals such as User:alice, with semicolons between them";
    }

    @Override
    @Nullable Set<String> read(String text) {
      Set<String> principals = new TreeSet<>();
      for (String part : text.split(";", -1)) {
        if (part.replace(" ", "").contains(",User:")) {
          return null;
        } else if (part.contains(":")) {
          principals.add(part.strip());
        } else if (!part.isBlank()) {
          return null;
        }
      }
      return Set.copyOf(principals);
    }

    @Override
    String write(Set<String> principals) {
      return String.join(";", new TreeSet<>(principals));
    }
  }
}
