package dev.freshet.server.security.sasl;

import static dev.freshet.server.config.AdmissionSettings.SCRAM_FIRST_USERS;
import static dev.freshet.server.security.sasl.ScramMechanism.MAX_ITERATIONS;
import static dev.freshet.server.security.sasl.ScramMechanism.MIN_ITERATIONS;

import dev.freshet.server.config.ConfigException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads freshet.scram.first.users, whose items are those of {@code kafka-storage --add-scram}. */
public final class FirstUsers {
  private static final Pattern ITEM =
      Pattern.compile("\\G([\\w-]++)=\\[((?:\"[^\"]*+\"|[^]\"]++)*+)][\\s,;]*+");
  private static final Pattern OPTION =
      Pattern.compile(
          "\\G\\s*+(name|password|iterations|salt|saltedpassword)="
              + "(?:\"([^\"]++)\"|([^,\"]++))(?:,|$)");
  private static final String FORM =
      "write each user as SCRAM-SHA-512=[name=alice,password=\"secret\"]";

  private FirstUsers() {}

  public static List<ScramCredential> parse(String text, RandomGenerator random)
      throws ConfigException {
    var credentials = new ArrayList<ScramCredential>();
    Matcher item = ITEM.matcher(text);
    int end = 0;
    for (; item.find(); end = item.end()) {
      ScramMechanism mechanism = ScramMechanism.named(item.group(1));
      if (mechanism == null) {
        throw invalid("begin each user with SCRAM-SHA-256 or SCRAM-SHA-512");
      }
      try {
        credentials.add(credential(mechanism, options(item.group(2)), random));
      } catch (IllegalArgumentException e) {
        throw invalid("give iterations as a number, and salt and saltedpassword in Base64");
      }
    }
    if (end < text.length()) {
      throw invalid(FORM);
    }
    return credentials;
  }

  private static Map<String, String> options(String text) throws ConfigException {
    var options = new HashMap<String, String>();
    Matcher option = OPTION.matcher(text);
    int end = 0;
    for (; option.find(); end = option.end()) {
      options.put(option.group(1), option.group(2) != null ? option.group(2) : option.group(3));
    }
    if (end < text.length()) {
      throw invalid(FORM);
    }
    return options;
  }

  private static ScramCredential credential(
      ScramMechanism mechanism, Map<String, String> options, RandomGenerator random)
      throws ConfigException {
    int iterations = Integer.parseInt(options.getOrDefault("iterations", "" + MIN_ITERATIONS));
    if (iterations < MIN_ITERATIONS || iterations > MAX_ITERATIONS) {
      throw invalid("use " + MIN_ITERATIONS + " to " + MAX_ITERATIONS + " iterations");
    }
    String name = options.get("name");
    String password = options.get("password");
    String givenSalt = options.get("salt");
    String givenSalted = options.get("saltedpassword");
    byte[] seed = new byte[32];
    random.nextBytes(seed);
    byte[] salt =
        givenSalt == null ? ScramAccount.saltFrom(seed) : Base64.getDecoder().decode(givenSalt);
    if (name != null && password != null && givenSalted == null) {
      byte[] salted = mechanism.salted(password, salt, iterations);
      return ScramCredential.of(name, mechanism, iterations, salt, salted);
    }
    if (name != null && password == null && givenSalted != null && givenSalt != null) {
      byte[] salted = Base64.getDecoder().decode(givenSalted);
      return ScramCredential.of(name, mechanism, iterations, salt, salted);
    }
    throw invalid("give each user a name, and a password or else a salt and a saltedpassword");
  }

  private static ConfigException invalid(String remedy) {
    return new ConfigException("Cannot use " + SCRAM_FIRST_USERS + ": " + remedy + ".");
  }
}
