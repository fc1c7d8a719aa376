package dev.freshet.server.api.configs;

import static dev.freshet.server.security.acl.Operation.ALTER_CONFIGS;
import static dev.freshet.server.security.acl.Operation.DESCRIBE_CONFIGS;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import java.util.List;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * The config APIs need DescribeConfigs or AlterConfigs on each topic or group, and on the cluster
 * for any other resource.
 */
final class ConfigGuards {
  private ConfigGuards() {}

  private static Errors checkResource(Caller caller, boolean alters, byte type, String name) {
    var operation = alters ? ALTER_CONFIGS : DESCRIBE_CONFIGS;
    return switch (type) {
      case ResourceRef.TOPIC -> caller.checkTopic(operation, name);
      case ResourceRef.GROUP -> caller.checkGroup(operation, name);
      default -> caller.checkCluster(operation);
    };
  }

  static Guard<DescribeConfigsRequestData, DescribeConfigsResponseData> describe() {
    return new ItemGuard<
        DescribeConfigsRequestData, DescribeConfigsResponseData, DescribeConfigsResource>(
        DescribeConfigsRequestData::resources, DescribeConfigsResponseData::new) {
      @Override
      protected Errors check(Caller caller, DescribeConfigsResource asked) {
        return checkResource(
            caller, /* alters= */ false, asked.resourceType(), asked.resourceName());
      }

      @Override
      protected void addRefusals(
          DescribeConfigsResponseData answer, List<Denied<DescribeConfigsResource>> denied) {
        List<DescribeConfigsResult> refused =
            resultsOf(
                denied,
                (asked, error) ->
                    new DescribeConfigsResult()
                        .setResourceType(asked.resourceType())
                        .setResourceName(asked.resourceName())
                        .setErrorCode(error.code())
                        .setErrorMessage(null));
        answer.setResults(joined(answer.results(), refused));
      }
    };
  }

  static Guard<AlterConfigsRequestData, AlterConfigsResponseData> alter() {
    return new ItemGuard<
        AlterConfigsRequestData,
        AlterConfigsResponseData,
        AlterConfigsRequestData.AlterConfigsResource>(
        AlterConfigsRequestData::resources, AlterConfigsResponseData::new) {
      @Override
      protected Errors check(Caller caller, AlterConfigsRequestData.AlterConfigsResource asked) {
        return checkResource(
            caller, /* alters= */ true, asked.resourceType(), asked.resourceName());
      }

      @Override
      protected void addRefusals(
          AlterConfigsResponseData answer,
          List<Denied<AlterConfigsRequestData.AlterConfigsResource>> denied) {
        var refused =
            resultsOf(
                denied,
                (asked, error) ->
                    new AlterConfigsResponseData.AlterConfigsResourceResponse()
                        .setResourceType(asked.resourceType())
                        .setResourceName(asked.resourceName())
                        .setErrorCode(error.code())
                        .setErrorMessage(null));
        answer.setResponses(joined(answer.responses(), refused));
      }
    };
  }

  static Guard<IncrementalAlterConfigsRequestData, IncrementalAlterConfigsResponseData>
      alterIncrementally() {
    return new ItemGuard<
        IncrementalAlterConfigsRequestData,
        IncrementalAlterConfigsResponseData,
        IncrementalAlterConfigsRequestData.AlterConfigsResource>(
        IncrementalAlterConfigsRequestData::resources, IncrementalAlterConfigsResponseData::new) {
      @Override
      protected Errors check(
          Caller caller, IncrementalAlterConfigsRequestData.AlterConfigsResource asked) {
        return checkResource(
            caller, /* alters= */ true, asked.resourceType(), asked.resourceName());
      }

      @Override
      protected void addRefusals(
          IncrementalAlterConfigsResponseData answer,
          List<Denied<IncrementalAlterConfigsRequestData.AlterConfigsResource>> denied) {
        var refused =
            resultsOf(
                denied,
                (asked, error) ->
                    new IncrementalAlterConfigsResponseData.AlterConfigsResourceResponse()
                        .setResourceType(asked.resourceType())
                        .setResourceName(asked.resourceName())
                        .setErrorCode(error.code())
                        .setErrorMessage(null));
        answer.setResponses(joined(answer.responses(), refused));
      }
    };
  }

  /**
   * The list needs DescribeConfigs on the cluster, and has the topics that the caller may describe.
   */
  static Guard<ListConfigResourcesRequestData, ListConfigResourcesResponseData> list() {
    Guard<ListConfigResourcesRequestData, ListConfigResourcesResponseData> guard =
        Guard.onCluster(
            DESCRIBE_CONFIGS,
            (request, version, error) ->
                new ListConfigResourcesResponseData().setErrorCode(error.code()));
    return guard.censoring(
        (caller, answer) ->
            answer.setConfigResources(
                answer.configResources().stream()
                    .filter(
                        each ->
                            each.resourceType() != ResourceRef.TOPIC
                                || caller.sees(each.resourceName()))
                    .toList()));
  }
}
