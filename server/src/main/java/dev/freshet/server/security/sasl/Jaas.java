package dev.freshet.server.security.sasl;

import static dev.freshet.server.config.ConfigException.printable;
import static dev.freshet.server.config.SaslSettings.JAAS_CONFIG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.runtime.SmallFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the JAAS options of a mechanism where Kafka looks: inline first, then in the JVM's file.
 */
final class Jaas {
  static final String FILE_PROPERTY = "java.security.auth.login.config";

  private static final Pattern PROPERTY = Pattern.compile("\\$\\{([^${}]++)}");

  private Jaas() {}

  /** Of a listener or a client; empty if nothing is configured. */
  static Map<String, String> options(ListenerConfig owner, String mechanism)
      throws ConfigException {
    boolean ofClient = owner.name().isEmpty();
    ListenerConfig config = ofClient ? owner : owner.forMechanism(mechanism);
    if (config.hasOwn(JAAS_CONFIG) && config.get(JAAS_CONFIG).isPresent()) {
      try {
        LoginModule module = JaasParser.inline(config.get(JAAS_CONFIG).orElseThrow());
        return builtIn(module, config.keyOf(JAAS_CONFIG)).options();
      } catch (IOException e) {
        throw config.invalid(JAAS_CONFIG, String.valueOf(e.getMessage()));
      }
    }
    String location = System.getProperty(FILE_PROPERTY, "").replaceFirst("^=?(file:)?", "");
    if (location.isEmpty()) {
      return Map.of();
    }
    String own = owner.name().toLowerCase(Locale.ROOT) + ".KafkaServer";
    return inFile(
        location, ofClient ? List.of("KafkaClient") : List.of(own, "KafkaServer"), mechanism);
  }

  /** From the first of the sections that the file has. */
  static Map<String, String> inFile(String location, List<String> sectionNames, String mechanism)
      throws ConfigException {
    String source = "the JAAS file " + printable(location);
    try {
      var bytes = ByteBuffer.wrap(SmallFile.read(location));
      var sections = JaasParser.file(UTF_8.newDecoder().decode(bytes).toString());
      String name = sectionNames.stream().filter(sections::containsKey).findFirst().orElse("");
      var options = new HashMap<String, String>();
      for (LoginModule module : sections.getOrDefault(name, List.of())) {
        // A Kerberos module serves only GSSAPI, which no listener here offers.
        if (!module.isKerberos() && builtIn(module, source).serves(mechanism)) {
          for (Map.Entry<String, String> option : module.options().entrySet()) {
            options.putIfAbsent(option.getKey(), expanded(option.getKey(), option.getValue()));
          }
        }
      }
      return options;
    } catch (CharacterCodingException e) {
      throw new ConfigException("Cannot use " + source + ": it is not UTF-8 text. Save it so.");
    } catch (IOException e) {
      throw new ConfigException("Cannot use " + source + ": " + e.getMessage() + ".");
    }
  }

  private static LoginModule builtIn(LoginModule module, String key) throws ConfigException {
    if (module.isKerberos()) {
      throw new ConfigException("Cannot honour " + key + ": Freshet has no Kerberos.");
    }
    if (SaslListener.MECHANISMS.stream().noneMatch(module::serves)) {
      throw new ConfigException(
          "Cannot honour "
              + key
              + ": Freshet loads no plug-ins. Use Kafka's PlainLoginModule, ScramLoginModule or"
              + " OAuthBearerLoginModule.");
    }
    return module;
  }

  /** In a file, as the JDK reads it, {@code ${name}} stands for a system property. */
  private static String expanded(String option, String value) throws IOException {
    var text = new StringBuilder();
    Matcher reference = PROPERTY.matcher(value);
    while (reference.find()) {
      String property = System.getProperty(reference.group(1));
      if (property == null) {
        throw new IOException(printable(option) + " names a system property that is not set");
      }
      reference.appendReplacement(text, Matcher.quoteReplacement(property));
    }
    return reference.appendTail(text).toString();
  }
}
