package dev.freshet.server;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.acls.AclApis;
import dev.freshet.server.api.cluster.ClusterApis;
import dev.freshet.server.api.configs.ConfigApis;
import dev.freshet.server.api.groups.GroupApis;
import dev.freshet.server.api.records.RecordApis;
import dev.freshet.server.api.sasl.SaslApis;
import dev.freshet.server.api.streams.StreamsApis;
import dev.freshet.server.api.topics.TopicApis;
import dev.freshet.server.api.transactions.TransactionApis;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.StreamsGroupCoordinator;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Gathers the rows of the table of APIs from the packages that serve them. */
final class ApiRows {
  private ApiRows() {}

  static List<Api<?>> of(
      BrokerCore core, ShareWiring shares, Membership membership, Logins logins) {
    Controller controller = core.controller();
    Supplier<MetadataImage> image = controller::image;
    Environment environment = core.environment();
    GroupCoordinator groups = core.groups();
    List<Api<?>> apis = new ArrayList<>();
    apis.addAll(ClusterApis.of(controller, core.partitions()));
    apis.addAll(membership.apis());
    apis.addAll(TopicApis.of(controller));
    apis.addAll(ConfigApis.of(controller, logins::checkStores));
    apis.addAll(SaslApis.of(controller, core.random()));
    apis.addAll(AclApis.of(controller, environment.pool()));
    apis.addAll(GroupApis.of(groups, shares::states, controller));
    apis.addAll(shares.apis());
    apis.addAll(
        StreamsApis.of(new StreamsGroupCoordinator(groups), controller, environment.clock()));
    apis.addAll(
        TransactionApis.of(core.transactions(), groups, core.markers(), image, environment));
    apis.addAll(
        RecordApis.of(
            core.partitions(),
            core.store(),
            core.tools(),
            core.transactions().gate(),
            image,
            core.recordIo(),
            core.random()));
    return apis;
  }
}
