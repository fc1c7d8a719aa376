package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.DYNAMIC_PER_LISTENER;
import static dev.freshet.server.config.Types.CLASS;
import static dev.freshet.server.config.Types.FLAG;
import static dev.freshet.server.config.Types.LIST;
import static dev.freshet.server.config.Types.SECRET;
import static dev.freshet.server.config.Types.TEXT;
import static dev.freshet.server.config.Types.oneOf;

import java.util.List;
import java.util.Optional;

/** The settings of TLS. Read them through {@link ListenerConfig}, which knows their prefixes. */
public final class SslSettings {
  static final Table TABLE = new Table();

  public static final Setting<String> KEYSTORE_TYPE =
      TABLE.add(
          "ssl.keystore.type",
          TEXT,
          "JKS",
          "JKS or PKCS12, each of which also reads the other, or PEM.",
          DYNAMIC_PER_LISTENER);
  public static final Setting<Optional<String>> KEYSTORE_LOCATION =
      TABLE.addOptional(
          "ssl.keystore.location",
          TEXT,
          "The file with the private key and its certificates. It is read again when it changes.",
          DYNAMIC_PER_LISTENER);
  public static final Setting<Optional<String>> KEYSTORE_PASSWORD =
      TABLE.addOptional(
          "ssl.keystore.password",
          SECRET,
          "The password of a JKS or PKCS12 key store.",
          DYNAMIC_PER_LISTENER);
  public static final Setting<Optional<String>> KEY_PASSWORD =
      TABLE.addOptional(
          "ssl.key.password",
          SECRET,
          "The password of the private key, if it has one of its own.",
          DYNAMIC_PER_LISTENER);
  public static final Setting<Optional<String>> KEYSTORE_KEY =
      TABLE.addOptional(
          "ssl.keystore.key",
          SECRET,
          "The private key as PEM text (PKCS #8), in place of a file.",
          DYNAMIC_PER_LISTENER);
  public static final Setting<Optional<String>> KEYSTORE_CERTIFICATE_CHAIN =
      TABLE.addOptional(
          "ssl.keystore.certificate.chain",
          SECRET,
          "That key's certificates as PEM text, its own first.",
          DYNAMIC_PER_LISTENER);
  public static final Setting<String> TRUSTSTORE_TYPE =
      TABLE.add("ssl.truststore.type", TEXT, "JKS", "JKS, PKCS12 or PEM.", DYNAMIC_PER_LISTENER);
  public static final Setting<Optional<String>> TRUSTSTORE_LOCATION =
      TABLE.addOptional(
          "ssl.truststore.location",
          TEXT,
          "The file with the trusted certificates, if not the JVM's. It is read again when it"
              + " changes.",
          DYNAMIC_PER_LISTENER);
  public static final Setting<Optional<String>> TRUSTSTORE_PASSWORD =
      TABLE.addOptional(
          "ssl.truststore.password",
          SECRET,
          "The password of a JKS or PKCS12 trust store.",
          DYNAMIC_PER_LISTENER);
  public static final Setting<Optional<String>> TRUSTSTORE_CERTIFICATES =
      TABLE.addOptional(
          "ssl.truststore.certificates",
          SECRET,
          "The trusted certificates as PEM text, in place of a file.",
          DYNAMIC_PER_LISTENER);
  public static final Setting<String> CLIENT_AUTH =
      TABLE.add(
          "ssl.client.auth",
          oneOf("required", "requested", "none"),
          "none",
          "Whether clients show a certificate. For SASL_SSL it counts only with a listener's prefix.");
  public static final Setting<String> PRINCIPAL_MAPPING_RULES =
      TABLE.add(
          "ssl.principal.mapping.rules",
          TEXT,
          "DEFAULT",
          "How the subject of a client's certificate becomes a user name.");
  public static final Setting<String> ENDPOINT_IDENTIFICATION_ALGORITHM =
      TABLE.add(
          "ssl.endpoint.identification.algorithm",
          TEXT,
          "https",
          "How another node's certificate is matched with its host name; empty means not at all.");
  public static final Setting<List<String>> ENABLED_PROTOCOLS =
      TABLE.add(
          "ssl.enabled.protocols", LIST, List.of("TLSv1.2", "TLSv1.3"), "The versions of TLS.");
  public static final Setting<List<String>> CIPHER_SUITES =
      TABLE.add("ssl.cipher.suites", LIST, List.of(), "The cipher suites, if not the JVM's.");
  public static final Setting<Boolean> ALLOW_DN_CHANGES =
      TABLE.add(
          "ssl.allow.dn.changes",
          FLAG,
          false,
          "Whether a certificate that replaces another while the broker runs may have a new subject.");
  public static final Setting<Boolean> ALLOW_SAN_CHANGES =
      TABLE.add(
          "ssl.allow.san.changes", FLAG, false, "Whether it may lack host names of the old one.");
  public static final Setting<String> PROTOCOL =
      TABLE.add("ssl.protocol", TEXT, "TLSv1.3", "The JVM's name for the TLS context.");
  public static final Setting<Optional<String>> PROVIDER =
      TABLE.addOptional("ssl.provider", TEXT, "The JVM's security provider for that context.");
  public static final Setting<String> KEYMANAGER_ALGORITHM =
      TABLE.add("ssl.keymanager.algorithm", TEXT, "SunX509", "The JVM's way to choose a key.");
  public static final Setting<String> TRUSTMANAGER_ALGORITHM =
      TABLE.add("ssl.trustmanager.algorithm", TEXT, "PKIX", "The JVM's way to check certificates.");
  public static final Setting<Optional<String>> ENGINE_FACTORY_CLASS =
      TABLE.addOptional(
          "ssl.engine.factory.class",
          CLASS,
          "Freshet loads no plug-ins: any class but Kafka's default stops a TLS listener's start.");

  private SslSettings() {}

  /** The settings that say which keys and certificates are used. */
  public static List<Setting<?>> ofStores() {
    return TABLE.all().stream().filter(setting -> setting.has(DYNAMIC_PER_LISTENER)).toList();
  }
}
