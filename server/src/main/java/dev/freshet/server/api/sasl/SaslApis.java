package dev.freshet.server.api.sasl;

import dev.freshet.server.api.Api;
import dev.freshet.server.metadata.Controller;
import java.util.List;
import java.util.random.RandomGenerator;

/** This package's rows of the API table. */
public final class SaslApis {
  private SaslApis() {}

  public static List<Api<?>> of(Controller controller, RandomGenerator random) {
    return List.of(
        LoginHandlers.handshake(),
        LoginHandlers.authenticate(),
        new DescribeUserScramCredentialsHandler(controller).api(),
        new AlterUserScramCredentialsHandler(controller, random).api());
  }
}
