package dev.freshet.server;

import dev.freshet.server.config.AccessSettings;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.security.acl.Authorizer;
import dev.freshet.server.security.acl.StandardAuthorizer;
import org.slf4j.LoggerFactory;

/** Makes the authorizer that a broker's settings ask for. */
final class AccessControl {
  private AccessControl() {}

  static Authorizer authorizerOf(Controller controller, Clock clock) {
    MetadataImage image = controller.image();
    if (AccessSettings.hasAuthorizer(image.brokerConfig())) {
      return new StandardAuthorizer(
          image.brokerConfig(), () -> controller.image().access().acls(), clock);
    }
    if (!image.access().acls().isEmpty()) {
      LoggerFactory.getLogger(AccessControl.class)
          .warn(
              "The cluster has ACLs, but this broker ignores them: authorizer.class.name is not set");
    }
    return Authorizer.NONE;
  }
}
