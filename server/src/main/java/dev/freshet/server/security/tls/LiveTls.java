package dev.freshet.server.security.tls;

import static dev.freshet.server.config.SslSettings.ALLOW_DN_CHANGES;
import static dev.freshet.server.config.SslSettings.ALLOW_SAN_CHANGES;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ListenerConfig;
import dev.freshet.server.config.Setting;
import dev.freshet.server.config.SslSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The TLS of one listener while the broker runs. New connections get what is current; open ones
 * keep what they began with. The lock of {@link Certificates} guards all but {@link #current}.
 */
public final class LiveTls {
  private static final Logger LOG = LoggerFactory.getLogger(LiveTls.class);

  private final String listenerName;
  private final boolean betweenNodes;
  private volatile TlsSettings current;

  /** The settings and the state of the files that {@link #current} was read from. */
  private List<Object> sources;

  private @Nullable String lastComplaint;

  LiveTls(ListenerConfig config, boolean betweenNodes) throws ConfigException {
    this.betweenNodes = betweenNodes;
    listenerName = config.name();
    sources = sourcesOf(config);
    current = TlsSettings.forServer(config);
    String fault = current.keyMaterial().whyInvalidAt(System.currentTimeMillis());
    if (fault != null) {
      LOG.warn("Clients will refuse the listener {}: {}", listenerName, fault);
    }
  }

  public TlsSettings current() {
    return current;
  }

  /** Always has the current keys, for a library that is given them only once. */
  public X509ExtendedKeyManager keyManager() {
    return new CurrentKeys(this);
  }

  /** Always trusts what is current, for a library that is told only once. */
  public X509ExtendedTrustManager trustManager() {
    return new CurrentTrust(this);
  }

  /** Takes up changed settings or files, unless they are bad. */
  void refresh(ListenerConfig config) {
    // Looked at before the files are read, so that a change during the read is seen next time.
    List<Object> latest = sourcesOf(config);
    if (latest.equals(sources)) {
      lastComplaint = null;
      return;
    }
    try {
      current = replacement(config);
      sources = latest;
      lastComplaint = null;
      LOG.info(
          "The listener {} has read its TLS stores again. Its certificate is valid until {}",
          listenerName,
          current.keyMaterial().ownCertificates().get(0).getNotAfter().toInstant());
    } catch (ConfigException e) {
      String complaint = String.valueOf(e.getMessage());
      if (!complaint.equals(lastComplaint)) {
        LOG.warn("The listener {} keeps its old TLS stores. {}", listenerName, complaint);
      }
      lastComplaint = complaint;
    }
  }

  /** Fails if a change of the stores' settings could not be taken up. */
  void check(ListenerConfig before, ListenerConfig after) throws ConfigException {
    for (Setting<?> setting : SslSettings.ofStores()) {
      if (!before.get(setting).equals(after.get(setting))) {
        replacement(after);
        return;
      }
    }
  }

  private TlsSettings replacement(ListenerConfig config) throws ConfigException {
    TlsSettings next = TlsSettings.forServer(config);
    List<X509Certificate> before = current.keyMaterial().ownCertificates();
    List<X509Certificate> after = next.keyMaterial().ownCertificates();
    String fault = next.keyMaterial().whyInvalidAt(System.currentTimeMillis());
    if (fault == null
        && !config.get(ALLOW_DN_CHANGES)
        && !subjects(before).equals(subjects(after))) {
      fault = "its subject is not the old one, " + Subjects.shown(before.get(0));
      fault += ". Restart the broker, or start it with " + ALLOW_DN_CHANGES;
    }
    if (fault == null
        && !config.get(ALLOW_SAN_CHANGES)
        && !hosts(after).containsAll(hosts(before))) {
      fault = "its certificate lacks some of the old one's host names, " + hosts(before);
      fault += ". Restart the broker, or start it with " + ALLOW_SAN_CHANGES;
    }
    if (fault != null && !after.equals(before)) {
      throw config.invalid(new Stores(config).keySource(), fault);
    }
    if (betweenNodes
        && current.keyMaterial().trustsItself()
        && !next.keyMaterial().trustsItself()) {
      throw new ConfigException(
          "The listener's trust store would not trust its own certificate, so other nodes would"
              + " refuse this one. First have every node trust both authorities.");
    }
    return next;
  }

  private static Set<Object> subjects(List<X509Certificate> certificates) {
    var subjects = new HashSet<>();
    certificates.forEach(certificate -> subjects.add(certificate.getSubjectX500Principal()));
    return subjects;
  }

  private static Set<String> hosts(List<X509Certificate> certificates) {
    var hosts = new HashSet<String>();
    certificates.forEach(certificate -> hosts.addAll(Subjects.hostsOf(certificate)));
    return hosts;
  }

  private static List<Object> sourcesOf(ListenerConfig config) {
    var sources = new ArrayList<>();
    for (Setting<?> setting : SslSettings.ofStores()) {
      sources.add(config.get(setting));
    }
    sources.add(config.get(SslSettings.KEYSTORE_LOCATION).flatMap(LiveTls::stateOf));
    sources.add(config.get(SslSettings.TRUSTSTORE_LOCATION).flatMap(LiveTls::stateOf));
    return sources;
  }

  /** Of the file behind any links, since Kubernetes replaces a secret by moving a link. */
  private static Optional<String> stateOf(String location) {
    try {
      var file = Files.readAttributes(Path.of(location), BasicFileAttributes.class);
      return Optional.of(file.fileKey() + " " + file.lastModifiedTime() + " " + file.size());
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }
}
