package dev.freshet.server.security.tls;

import static dev.freshet.server.config.ConfigException.printable;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a certificate says about whom it is for, and for how long. */
final class Subjects {
  private Subjects() {}

  /** The distinguished name, fit for a message. */
  static String shown(X509Certificate certificate) {
    return printable(certificate.getSubjectX500Principal().getName());
  }

  static Set<String> hostsOf(X509Certificate certificate) {
    var hosts = new HashSet<String>();
    try {
      Collection<List<?>> names = certificate.getSubjectAlternativeNames();
      for (List<?> typeAndName : names == null ? List.<List<?>>of() : names) {
        if (typeAndName.get(1) instanceof String name) {
          hosts.add(name);
        }
      }
    } catch (CertificateParsingException e) {
      return Set.of(); // No client could match a host with it either.
    }
    return hosts;
  }

  /** Null while the certificate is valid. */
  static @Nullable String whyInvalidAt(X509Certificate certificate, long wallMs) {
    Instant now = Instant.ofEpochMilli(wallMs);
    Instant from = certificate.getNotBefore().toInstant();
    Instant until = certificate.getNotAfter().toInstant();
    if (now.isAfter(until)) {
      return "the certificate of " + shown(certificate) + " expired at " + until;
    }
    return now.isBefore(from)
        ? "the certificate of " + shown(certificate) + " is not valid before " + from
        : null;
  }
}
