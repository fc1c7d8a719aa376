package dev.freshet.server.api.sasl;

import dev.freshet.server.api.Api;
import dev.freshet.server.metadata.Controller;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** This package's rows of the API table. */
public final class SaslApis {
  private SaslApis() {}

  public static List<Api<?>> of(Controller controller, RandomGenerator random) {
    List<Api<?>> apis = new ArrayList<>(DelegationTokenApis.all());
    apis.add(LoginHandlers.handshake());
    apis.add(LoginHandlers.authenticate());
    apis.add(new DescribeUserScramCredentialsHandler(controller).api());
    apis.add(new AlterUserScramCredentialsHandler(controller, random).api());
    return apis;
  }
}
