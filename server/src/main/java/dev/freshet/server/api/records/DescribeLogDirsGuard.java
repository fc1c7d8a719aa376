package dev.freshet.server.api.records;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;

import dev.freshet.server.api.Guard;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;

/**
 * DescribeLogDirs needs Describe on the cluster, and shows the topics that the caller may describe.
 */
final class DescribeLogDirsGuard {
  private DescribeLogDirsGuard() {}

  static Guard<DescribeLogDirsRequestData, DescribeLogDirsResponseData> create() {
    Guard<DescribeLogDirsRequestData, DescribeLogDirsResponseData> guard =
        Guard.onCluster(
            DESCRIBE,
            (request, version, error) ->
                new DescribeLogDirsResponseData().setErrorCode(error.code()));
    return guard.censoring(
        (caller, answer) -> {
          for (var folder : answer.results()) {
            folder.setTopics(
                folder.topics().stream().filter(topic -> caller.sees(topic.name())).toList());
          }
        });
  }
}
