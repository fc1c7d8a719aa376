package dev.freshet.server.api.acls;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.MetadataRecord.AclRemoved;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.Refusal;
import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Acls;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData.DeleteAclsFilter;
import org.apache.kafka.common.message.DeleteAclsResponseData;
import org.apache.kafka.common.message.DeleteAclsResponseData.DeleteAclsFilterResult;
import org.apache.kafka.common.message.DeleteAclsResponseData.DeleteAclsMatchingAcl;
import org.apache.kafka.common.protocol.Errors;

/** DeleteAcls. Its versions act alike. An ACL that several filters match is reported for each. */
final class DeleteAclsHandler {
  private DeleteAclsHandler() {}

  static CompletableFuture<DeleteAclsResponseData> handle(
      Controller controller, DeleteAclsRequestData request) {
    if (Wire.isDisabled(controller.image())) {
      return completedFuture(refuse(request, (short) 0, Errors.SECURITY_DISABLED));
    }
    var search = new AclSearch();
    return controller
        .decide(
            request.filters(),
            (decision, filter) -> delete(decision, filter, search),
            /* validateOnly= */ false)
        .thenApply(
            outcomes ->
                new DeleteAclsResponseData()
                    .setFilterResults(outcomes.stream().map(DeleteAclsHandler::result).toList()));
  }

  static DeleteAclsResponseData refuse(DeleteAclsRequestData request, short version, Errors error) {
    var result =
        new DeleteAclsFilterResult()
            .setErrorCode(error.code())
            .setErrorMessage(Wire.explain(error));
    return new DeleteAclsResponseData()
        .setFilterResults(Collections.nCopies(request.filters().size(), result));
  }

  private static List<Acl> delete(Decision decision, DeleteAclsFilter asked, AclSearch search)
      throws Refusal {
    var filter =
        new AclFilter(
            asked.resourceTypeFilter(),
            asked.resourceNameFilter(),
            asked.patternTypeFilter(),
            asked.principalFilter(),
            asked.hostFilter(),
            asked.operation(),
            asked.permissionType());
    if (!filter.isKnown()) {
      throw new Refusal(Errors.INVALID_REQUEST, AclFilter.UNKNOWN_CODE);
    }
    List<Acl> matching = search.find(decision, filter);
    Acls remaining = decision.soFar().access().acls();
    for (Acl acl : matching) {
      if (remaining.contains(acl)) {
        decision.add(new AclRemoved(acl));
      }
    }
    return matching;
  }

  private static DeleteAclsFilterResult result(Outcome<List<Acl>> outcome) {
    var result =
        new DeleteAclsFilterResult()
            .setErrorCode(outcome.error().code())
            .setErrorMessage(outcome.message());
    return outcome.succeeded()
        ? result.setMatchingAcls(
            outcome.value().stream().map(DeleteAclsHandler::onTheWire).toList())
        : result;
  }

  private static DeleteAclsMatchingAcl onTheWire(Acl acl) {
    return new DeleteAclsMatchingAcl()
        .setErrorMessage(null)
        .setResourceType(acl.pattern().type().code())
        .setResourceName(acl.pattern().name())
        .setPatternType(Wire.patternTypeOf(acl.pattern()))
        .setPrincipal(acl.principal())
        .setHost(acl.host())
        .setOperation(acl.operation().code())
        .setPermissionType(Wire.permissionOf(acl));
  }
}
