package dev.freshet.server.cli.tools;

import dev.freshet.server.client.RequestFailure;
import dev.freshet.server.client.TopicAdmin;
import dev.freshet.server.config.ConfigException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsAssignment;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableReplicaAssignment;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** {@code kafka-topics}. */
final class TopicsTool {
  static final String HELP =
      """
      Creates, lists, describes, grows and deletes topics.

        --create                          Create a topic.
        --list                            Print the topics' names.
        --describe                        Print their configs and partitions.
        --alter                           Raise their number of partitions.
        --delete                          Delete them.
        --topic NAME                      A regular expression, except with --create.
        --partitions COUNT                With --create or --alter.
        --replication-factor COUNT        With --create.
        --replica-assignment LIST         Brokers for each partition, such as 1:2,2:3.
        --config KEY=VALUE...             With --create.
        --if-not-exists                   Succeed if the topic is there already.
        --if-exists                       Succeed if no topic matches.
        --exclude-internal                Leave out internal topics.
        --topics-with-overrides           Describe only topics that have configs set.
        --unavailable-partitions          Describe only partitions without a leader,
        --under-replicated-partitions     or with a replica out of sync,
        --under-min-isr-partitions        or with fewer in sync than min.insync.replicas,
        --at-min-isr-partitions           or with exactly so many.
      """;

  private static final int BROKERS_DEFAULT = -1;

  private final Flags flags;
  private final PrintStream out;
  private final TopicAdmin admin;

  private TopicsTool(Session session) throws Misuse, ConfigException {
    flags = session.flags();
    out = session.terminal().out();
    admin = new TopicAdmin(session.connect("freshet-topics", 60_000));
  }

  static boolean run(Session session) throws Misuse, ConfigException {
    var tool = new TopicsTool(session);
    try {
      tool.dispatch();
      return true;
    } catch (RequestFailure e) {
      tool.out.println(Terminal.oneLine("Error while executing topic command : " + e.getMessage()));
      return false;
    }
  }

  private void dispatch() throws Misuse, RequestFailure {
    String action = flags.oneOf("--create", "--list", "--describe", "--alter", "--delete");
    if (!action.equals("--create")) {
      flags.forbid(action, "--replication-factor", "--config", "--if-not-exists");
      if (!action.equals("--alter")) {
        flags.forbid(action, "--partitions", "--replica-assignment");
      }
    }
    if (!action.equals("--describe")) {
      flags.forbid(action, TopicReport.FILTERS.toArray(String[]::new));
    }
    switch (action) {
      case "--create" -> create();
      case "--list" ->
          out.println(
              String.join("\n", matching().stream().map(MetadataResponseTopic::name).toList()));
      case "--describe" -> {
        var report = new TopicReport(flags, admin, out);
        for (MetadataResponseTopic topic : flags.has("--topic") ? existing() : matching()) {
          report.print(topic);
        }
      }
      case "--alter" -> alter();
      default -> {
        for (MetadataResponseTopic topic : existing()) {
          admin.delete(topic.topicId());
        }
      }
    }
  }

  private void create() throws Misuse, RequestFailure {
    flags.forbid("--create", "--if-exists");
    if (flags.has("--replica-assignment")) {
      flags.forbid("--replica-assignment", "--partitions", "--replication-factor");
    }
    String name = flags.required("--topic");
    var topic =
        new CreatableTopic()
            .setName(name)
            .setNumPartitions(
                (int) flags.number("--partitions", 1, Integer.MAX_VALUE, BROKERS_DEFAULT))
            .setReplicationFactor(
                (short) flags.number("--replication-factor", 1, Short.MAX_VALUE, BROKERS_DEFAULT));
    for (List<Integer> replicas : assignment()) {
      var assignments = topic.assignments();
      assignments.add(
          new CreatableReplicaAssignment()
              .setPartitionIndex(assignments.size())
              .setBrokerIds(replicas));
    }
    flags
        .pairs("--config")
        .forEach(
            (key, value) ->
                topic.configs().add(new CreatableTopicConfig().setName(key).setValue(value)));
    try {
      admin.create(topic);
      out.println("Created topic " + name + ".");
    } catch (RequestFailure e) {
      if (e.error() != Errors.TOPIC_ALREADY_EXISTS || !flags.has("--if-not-exists")) {
        throw e;
      }
    }
  }

  private void alter() throws Misuse, RequestFailure {
    int count =
        (int) Flags.toNumber("--partitions", flags.required("--partitions"), 1, Integer.MAX_VALUE);
    List<List<Integer>> assignment = assignment();
    for (MetadataResponseTopic topic : existing()) {
      List<CreatePartitionsAssignment> added =
          assignment.stream()
              .skip(topic.partitions().size())
              .map(replicas -> new CreatePartitionsAssignment().setBrokerIds(replicas))
              .toList();
      admin.addPartitions(
          new CreatePartitionsTopic()
              .setName(topic.name())
              .setCount(count)
              .setAssignments(assignment.isEmpty() ? null : added));
    }
  }

  private List<List<Integer>> assignment() throws Misuse {
    List<List<Integer>> partitions = new ArrayList<>();
    for (String list : flags.all("--replica-assignment")) {
      for (String partition : list.split(",", -1)) {
        List<Integer> replicas = new ArrayList<>();
        for (String id : partition.split(":", -1)) {
          replicas.add((int) Flags.toNumber("A broker's id", id, 0, Integer.MAX_VALUE));
        }
        partitions.add(replicas);
      }
    }
    return partitions;
  }

  private List<MetadataResponseTopic> matching() throws Misuse, RequestFailure {
    Predicate<String> wanted = flags.has("--topic") ? flags.pattern("--topic") : name -> true;
    return admin.list().stream()
        .filter(topic -> wanted.test(topic.name()))
        .filter(topic -> !(topic.isInternal() && flags.has("--exclude-internal")))
        .toList();
  }

  private List<MetadataResponseTopic> existing() throws Misuse, RequestFailure {
    String name = flags.required("--topic");
    List<MetadataResponseTopic> topics = matching();
    if (topics.isEmpty() && !flags.has("--if-exists")) {
      throw new RequestFailure(
          Errors.UNKNOWN_TOPIC_OR_PARTITION, "Topic '" + name + "' does not exist as expected");
    }
    return topics;
  }
}
