package dev.freshet.server.api.acls;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Acls;
import dev.freshet.server.security.acl.Pattern;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.message.DescribeAclsResponseData.AclDescription;
import org.apache.kafka.common.message.DescribeAclsResponseData.DescribeAclsResource;
import org.apache.kafka.common.protocol.Errors;

/** DescribeAcls. Its versions act alike. */
final class DescribeAclsHandler {
  private DescribeAclsHandler() {}

  static CompletableFuture<DescribeAclsResponseData> handle(
      MetadataImage image, DescribeAclsRequestData request, Executor pool) {
    if (Wire.isDisabled(image)) {
      return completedFuture(refuse(request, (short) 0, Errors.SECURITY_DISABLED));
    }
    var filter =
        new AclFilter(
            request.resourceTypeFilter(),
            request.resourceNameFilter(),
            request.patternTypeFilter(),
            request.principalFilter(),
            request.hostFilter(),
            request.operation(),
            request.permissionType());
    return filter.isKnown()
        ? CompletableFuture.supplyAsync(() -> describe(image.access().acls(), filter), pool)
        : completedFuture(
            refuse(request, (short) 0, Errors.INVALID_REQUEST)
                .setErrorMessage(AclFilter.UNKNOWN_CODE));
  }

  static DescribeAclsResponseData refuse(
      DescribeAclsRequestData request, short version, Errors error) {
    return new DescribeAclsResponseData()
        .setErrorCode(error.code())
        .setErrorMessage(Wire.explain(error));
  }

  private static DescribeAclsResponseData describe(Acls acls, AclFilter filter) {
    Map<Pattern, DescribeAclsResource> resources =
        new TreeMap<>(
            Comparator.comparing(Pattern::type)
                .thenComparing(Pattern::name)
                .thenComparing(Pattern::prefixed));
    for (Acl acl : acls.all()) {
      if (filter.matches(acl)) {
        var described = new AclDescription().setPrincipal(acl.principal()).setHost(acl.host());
        described.setOperation(acl.operation().code()).setPermissionType(Wire.permissionOf(acl));
        resources
            .computeIfAbsent(acl.pattern(), DescribeAclsHandler::resource)
            .acls()
            .add(described);
      }
    }
    return new DescribeAclsResponseData()
        .setErrorMessage(null)
        .setResources(List.copyOf(resources.values()));
  }

  private static DescribeAclsResource resource(Pattern pattern) {
    return new DescribeAclsResource()
        .setResourceType(pattern.type().code())
        .setResourceName(pattern.name())
        .setPatternType(Wire.patternTypeOf(pattern));
  }
}
