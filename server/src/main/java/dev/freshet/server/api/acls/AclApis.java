package dev.freshet.server.api.acls;

import static dev.freshet.server.security.acl.Operation.ALTER;
import static dev.freshet.server.security.acl.Operation.DESCRIBE;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Guard;
import dev.freshet.server.metadata.Controller;
import java.util.List;
import java.util.concurrent.Executor;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsRequestData;

/** The table rows of this package's handlers, which are made when they are first called. */
public final class AclApis {
  private AclApis() {}

  /** The rows, given a pool on which all ACLs may be gone through. */
  public static List<Api<?>> of(Controller controller, Executor pool) {
    return List.of(
        new Api<DescribeAclsRequestData>(
            "DescribeAcls",
            29,
            1,
            3,
            2,
            () -> new DescribeAclsRequestData(),
            (call, request) -> DescribeAclsHandler.handle(controller.image(), request, pool),
            () -> Guard.onCluster(DESCRIBE, DescribeAclsHandler::refuse)),
        new Api<CreateAclsRequestData>(
            "CreateAcls",
            30,
            1,
            3,
            2,
            () -> new CreateAclsRequestData(),
            (call, request) -> CreateAclsHandler.handle(controller, request),
            () -> Guard.onCluster(ALTER, CreateAclsHandler::refuse)),
        new Api<DeleteAclsRequestData>(
            "DeleteAcls",
            31,
            1,
            3,
            2,
            () -> new DeleteAclsRequestData(),
            (call, request) -> DeleteAclsHandler.handle(controller, request),
            () -> Guard.onCluster(ALTER, DeleteAclsHandler::refuse)));
  }
}
