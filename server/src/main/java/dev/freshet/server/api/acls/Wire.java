package dev.freshet.server.api.acls;

import dev.freshet.server.config.AccessSettings;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Pattern;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * What the three APIs share: the codes of patterns and permissions, and the lack of an authorizer.
 */
final class Wire {
  /** In a filter, for a resource type, pattern type, operation or permission alike. */
  static final byte ANY = 1;

  /** In a filter: every pattern that covers the name. */
  static final byte MATCH = 2;

  static final byte LITERAL = 3;
  static final byte PREFIXED = 4;
  static final byte DENY = 2;
  static final byte ALLOW = 3;

  private Wire() {}

  static byte patternTypeOf(Pattern pattern) {
    return pattern.prefixed() ? PREFIXED : LITERAL;
  }

  static byte permissionOf(Acl acl) {
    return acl.allows() ? ALLOW : DENY;
  }

  static boolean isDisabled(MetadataImage image) {
    return !AccessSettings.hasAuthorizer(image.brokerConfig());
  }

  /** The message for an error that refuses a whole request. */
  static @Nullable String explain(Errors error) {
    return error == Errors.SECURITY_DISABLED
        ? "The broker has no authorizer. Set authorizer.class.name."
        : null;
  }
}
