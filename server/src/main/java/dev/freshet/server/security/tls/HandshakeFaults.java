package dev.freshet.server.security.tls;

import static dev.freshet.server.config.ConfigException.printable;

import java.security.SignatureException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.Locale;

/** Puts the JDK's reasons for a failed handshake into words that say what to look at. */
public final class HandshakeFaults {
  static final String NO_CERTIFICATE =
      "the client showed no certificate: it has none, or none from a trusted authority";

  private HandshakeFaults() {}

  /** The words for {@code peer} are "the client" or "the broker". */
  public static String describe(Throwable failure, String peer) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String detail = printable(String.valueOf(root.getMessage()));
    if (root instanceof CertificateExpiredException) {
      return peer + "'s certificate has expired (" + detail + ")";
    }
    if (root instanceof CertificateNotYetValidException) {
      return peer + "'s certificate is not valid yet (" + detail + ")";
    }
    if (root instanceof CertPathBuilderException
        || root instanceof CertPathValidatorException
        || root instanceof SignatureException) {
      return peer + "'s certificate is not trusted (" + detail + ")";
    }
    String words = detail.toLowerCase(Locale.ROOT);
    if (words.contains("empty client certificate chain")) {
      return NO_CERTIFICATE;
    }
    if (words.contains("received fatal alert")
        && (words.contains("certificate") || words.contains("unknown_ca"))) {
      return peer + " does not accept the certificate that it was shown (" + detail + ")";
    }
    return detail;
  }
}
