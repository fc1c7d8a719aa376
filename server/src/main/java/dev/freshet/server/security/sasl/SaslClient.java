package dev.freshet.server.security.sasl;

import static dev.freshet.server.config.ConfigException.printable;
import static dev.freshet.server.config.SaslSettings.JAAS_CONFIG;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The credentials with which a broker or a tool logs in. Safe for any thread. */
public final class SaslClient {
  /** The client's part in one login. Its steps can take long, and are not for an event loop. */
  public interface Conversation {
    String open() throws IOException;

    /** The answer to the broker's token; null if that token completes the login. */
    @Nullable String answer(String token) throws IOException;
  }

  private interface Opening {
    String text() throws IOException;
  }

  private final String mechanism;
  private final Supplier<Conversation> conversations;

  /** Finds the credentials for a mechanism in the settings of a listener or a client. */
  public SaslClient(ListenerConfig config, String mechanism) throws ConfigException {
    if (!SaslListener.MECHANISMS.contains(mechanism)) {
      throw new ConfigException(
          "Cannot log in with "
              + printable(mechanism)
              + ": "
              + SaslListener.remedyFor(List.of(mechanism))
              + ".");
    }
    this.mechanism = mechanism;
    Map<String, String> options = Jaas.options(config, mechanism);
    ListenerConfig own = config.name().isEmpty() ? config : config.forMechanism(mechanism);
    if (mechanism.equals(BearerLogin.MECHANISM)) {
      var tokens = new TokenSource(own, options);
      conversations = () -> inOneMessage(() -> "n,,\1auth=Bearer " + tokens.token() + "\1\1");
      return;
    }
    String user = options.getOrDefault("username", "");
    String password = options.getOrDefault("password", "");
    if (user.isEmpty() || password.isEmpty()) {
      throw new ConfigException(
          "Cannot log in with "
              + mechanism
              + ": give the login module the options username and password, in "
              + own.ownKeyOf(JAAS_CONFIG)
              + " or in the JAAS file.");
    }
    if (Boolean.parseBoolean(options.get("tokenauth"))) {
      throw new ConfigException("Cannot log in with tokenauth: Freshet has no delegation tokens.");
    }
    ScramMechanism scram = ScramMechanism.named(mechanism);
    conversations =
        scram == null
            ? () -> inOneMessage(() -> "\0" + user + "\0" + password)
            : () ->
                new ScramConversation(
                    scram, user, password, ScramLogin.newNonce(new SecureRandom()));
  }

  public String mechanism() {
    return mechanism;
  }

  public Conversation begin() {
    return conversations.get();
  }

  private static Conversation inOneMessage(Opening opening) {
    return new Conversation() {
      @Override
      public String open() throws IOException {
        return opening.text();
      }

      @Override
      public @Nullable String answer(String token) throws IOException {
        if (!token.isEmpty()) {
          throw new IOException("the broker says " + printable(token));
        }
        return null;
      }
    };
  }
}
