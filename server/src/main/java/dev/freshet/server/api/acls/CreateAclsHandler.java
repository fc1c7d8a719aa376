package dev.freshet.server.api.acls;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.MetadataRecord.AclAdded;
import dev.freshet.server.metadata.Refusal;
import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.Pattern;
import dev.freshet.server.security.acl.ResourceType;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreateAclsRequestData.AclCreation;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.CreateAclsResponseData.AclCreationResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** CreateAcls. Its versions act alike. Creating one that exists succeeds. */
final class CreateAclsHandler {
  private CreateAclsHandler() {}

  static CompletableFuture<CreateAclsResponseData> handle(
      Controller controller, CreateAclsRequestData request) {
    if (Wire.isDisabled(controller.image())) {
      return completedFuture(refuse(request, (short) 0, Errors.SECURITY_DISABLED));
    }
    return controller
        .decide(request.creations(), CreateAclsHandler::create, /* validateOnly= */ false)
        .thenApply(
            outcomes ->
                new CreateAclsResponseData()
                    .setResults(
                        outcomes.stream()
                            .map(each -> result(each.error(), each.message()))
                            .toList()));
  }

  static CreateAclsResponseData refuse(CreateAclsRequestData request, short version, Errors error) {
    return new CreateAclsResponseData()
        .setResults(
            Collections.nCopies(request.creations().size(), result(error, Wire.explain(error))));
  }

  private static Acl create(Decision decision, AclCreation asked) throws Refusal {
    ResourceType type = ResourceType.of(asked.resourceType());
    Operation operation = Operation.of(asked.operation());
    boolean prefixed = asked.resourcePatternType() == Wire.PREFIXED;
    boolean allows = asked.permissionType() == Wire.ALLOW;
    if (type == null
        || operation == null
        || !(prefixed || asked.resourcePatternType() == Wire.LITERAL)
        || !(allows || asked.permissionType() == Wire.DENY)) {
      throw new Refusal(
          Errors.INVALID_REQUEST,
          "An ACL needs one resource type, one operation, a literal or prefixed pattern, and Allow or Deny.");
    }
    var acl =
        new Acl(
            new Pattern(type, asked.resourceName(), prefixed),
            asked.principal(),
            asked.host(),
            operation,
            allows);
    String flaw = acl.flaw();
    if (flaw != null) {
      throw new Refusal(Errors.INVALID_REQUEST, flaw);
    }
    if (!decision.soFar().access().acls().contains(acl)) {
      decision.addIfItFits(new AclAdded(acl));
    }
    return acl;
  }

  private static AclCreationResult result(Errors error, @Nullable String message) {
    return new AclCreationResult().setErrorCode(error.code()).setErrorMessage(message);
  }
}
