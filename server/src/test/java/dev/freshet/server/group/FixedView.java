package dev.freshet.server.group;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.GroupTiming;
import dev.freshet.server.config.TimingSettings;
import dev.freshet.server.group.assignor.AssignableTopic;
import dev.freshet.server.group.registry.ClusterView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;

/** Metadata for tests. Like the broker's, it is replaced rather than changed. */
final class FixedView implements ClusterView {
  private final Map<String, AssignableTopic> byName;
  private final Map<Uuid, String> names;
  private final GroupTiming timing;
  private final Map<String, String> groupConfigs;

  FixedView(Map<String, AssignableTopic> byName, Map<Uuid, String> names, GroupTiming timing) {
    this(byName, names, timing, Map.of());
  }

  private FixedView(
      Map<String, AssignableTopic> byName,
      Map<Uuid, String> names,
      GroupTiming timing,
      Map<String, String> groupConfigs) {
    this.groupConfigs = groupConfigs;
    this.byName = byName;
    this.names = names;
    this.timing = timing;
  }

  /** A view with a topic added, changed or, given null, deleted. */
  FixedView with(String name, AssignableTopic topic) {
    Map<String, AssignableTopic> next = new TreeMap<>(byName);
    next.compute(name, (key, old) -> topic);
    Map<Uuid, String> nextNames = new HashMap<>();
    next.forEach((key, each) -> nextNames.put(each.id(), key));
    return new FixedView(next, nextNames, timing, groupConfigs);
  }

  FixedView with(GroupTiming next) {
    return new FixedView(byName, names, next, groupConfigs);
  }

  /** A view in which every group has these configs. */
  FixedView withConfigs(Map<String, String> next) {
    return new FixedView(byName, names, timing, next);
  }

  @Override
  public AssignableTopic topic(String name) {
    return byName.get(name);
  }

  @Override
  public String nameOf(Uuid topicId) {
    return names.get(topicId);
  }

  @Override
  public List<String> topicNames() {
    return List.copyOf(byName.keySet());
  }

  @Override
  public BrokerConfig brokerConfig() {
    try {
      return BrokerConfig.parse(Map.of());
    } catch (ConfigException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public Map<String, String> configsOf(String groupId) {
    return groupConfigs;
  }

  @Override
  public GroupTiming timingOf(String groupId, TimingSettings kind) {
    return timing;
  }
}
