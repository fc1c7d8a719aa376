package dev.freshet.server;

import dev.freshet.server.config.AccessSettings;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.quorum.ControllerTls;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.security.acl.Authorizer;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.ResourceType;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires certificates and ACLs into the controller listener. */
final class ControllerGate {
  private static final Logger LOG = LoggerFactory.getLogger(ControllerGate.class);

  private final BrokerConfig config;
  private final Clock clock;
  private volatile @Nullable Authorizer authorizer;

  ControllerGate(BrokerConfig config, Clock clock) {
    this.config = config;
    this.clock = clock;
  }

  /** Null if the controller listener is plain. */
  @Nullable ControllerTls tls(Logins logins) throws StartupException {
    String name = config.cluster().controllerListener();
    if (!config.cluster().controllerUsesTls()) {
      if (config.cluster().isController() && AccessSettings.hasAuthorizer(config)) {
        LOG.warn(
            "Whoever reaches the listener {} can change all metadata, the ACLs included. Map it to"
                + " SSL, or keep clients from its port",
            name);
      }
      return null;
    }
    try {
      return new ControllerTls(
          config.ofListener(name), logins.certificates().of(name), this::admits, clock);
    } catch (ConfigException e) {
      throw new StartupException(String.valueOf(e.getMessage()), e);
    }
  }

  /** The ACLs are in the very log that is guarded, so until this call only super users count. */
  void follow(Controller caughtUp) {
    if (AccessSettings.hasAuthorizer(config)) {
      authorizer = AccessControl.authorizerOf(caughtUp, clock);
    }
  }

  private boolean admits(String principal, InetAddress address) {
    Authorizer withAcls = authorizer;
    if (withAcls == null) {
      return !AccessSettings.hasAuthorizer(config)
          || config.get(AccessSettings.SUPER_USERS).contains(principal);
    }
    return withAcls
        .accessOf(principal, address)
        .may(Operation.CLUSTER_ACTION, ResourceType.CLUSTER, ResourceType.CLUSTER_NAME);
  }
}
