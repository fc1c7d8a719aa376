package dev.freshet.server.config;

import dev.freshet.server.config.ConfigEntry.Origin;
import dev.freshet.server.config.ConfigEntry.Source;
import dev.freshet.server.config.Setting.Synonym;
import dev.freshet.server.config.Setting.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Lists the settings of a resource with their values and origins, as clients are told them. */
public final class Descriptions {
  private Descriptions() {}

  /** Every setting of a topic that has these configs of its own. */
  public static List<ConfigEntry> ofTopic(BrokerConfig broker, Map<String, String> own) {
    Values values = broker.topicConfig(own).values();
    var entries = new ArrayList<ConfigEntry>();
    for (Setting<?> setting : TopicSettings.all()) {
      List<Origin> origins = originIn(own, setting, Source.TOPIC);
      origins.addAll(originsAmong(setting.synonyms(), broker));
      addUnlessHidden(entries, new ConfigEntry(setting, values.text(setting), origins));
    }
    return entries;
  }

  public static List<ConfigEntry> ofBroker(BrokerConfig broker) {
    var entries = new ArrayList<ConfigEntry>();
    for (Setting<?> setting : BrokerSettings.all()) {
      List<Origin> origins = originsAmong(withWeakerNames(setting), broker);
      addUnlessHidden(entries, new ConfigEntry(setting, broker.values().text(setting), origins));
    }
    for (ListenerKey key : broker.listenerKeys()) {
      Setting<?> setting = key.setting();
      List<Origin> origins = broker.originsOf(setting);
      origins.removeIf(origin -> origin.source() == Source.DEFAULT);
      origins.addAll(broker.originsOf(key.general()));
      entries.add(new ConfigEntry(setting, origins.get(0).value(), origins));
    }
    return entries;
  }

  /** The defaults that were set for all brokers, and no others. */
  public static List<ConfigEntry> ofCluster(Map<String, String> own) {
    var entries = new ArrayList<ConfigEntry>();
    for (Setting<?> setting : BrokerSettings.all()) {
      String text = own.get(setting.name());
      if (text != null) {
        entries.add(new ConfigEntry(setting, text, originIn(own, setting, Source.CLUSTER)));
      }
    }
    return entries;
  }

  /** Every setting of a group that has these configs of its own. */
  public static List<ConfigEntry> ofGroup(BrokerConfig broker, Map<String, String> own) {
    Values values = Values.defaultsOf(GroupSettings.TABLE).withStored(own);
    var entries = new ArrayList<ConfigEntry>();
    for (Setting<?> setting : GroupSettings.all()) {
      List<Origin> origins = originIn(own, setting, Source.GROUP);
      String byDefault = setting.defaultText();
      String text = values.text(setting);
      Setting<?> ofBroker = BrokerSettings.find(GroupSettings.nameOfDefault(setting));
      if (ofBroker != null) {
        text = origins.isEmpty() ? broker.values().text(ofBroker) : text;
        origins.addAll(broker.originsOf(ofBroker));
      } else if (byDefault != null) {
        origins.add(new Origin(GroupSettings.nameOfDefault(setting), byDefault, Source.DEFAULT));
      }
      addUnlessHidden(entries, new ConfigEntry(setting, text, origins));
    }
    return entries;
  }

  private static List<Origin> originIn(Map<String, String> own, Setting<?> setting, Source source) {
    var origins = new ArrayList<Origin>();
    String text = own.get(setting.name());
    if (text != null) {
      origins.add(new Origin(setting.name(), text, source));
    }
    return origins;
  }

  /**
   * Kafka lists the weaker names only after a value under the strongest. So a retention.ms that
   * comes from log.retention.hours has the right value, and yet counts as a default.
   */
  private static List<Origin> originsAmong(List<Synonym> names, BrokerConfig broker) {
    var origins = new ArrayList<Origin>();
    for (Synonym name : names) {
      origins.addAll(broker.originsOf(name.setting()));
      if (origins.isEmpty()) {
        break;
      }
    }
    return origins;
  }

  private static List<Synonym> withWeakerNames(Setting<?> brokerSetting) {
    for (Setting<?> topicSetting : TopicSettings.all()) {
      List<Synonym> names = topicSetting.synonyms();
      for (int i = 0; i < names.size(); i++) {
        if (names.get(i).setting() == brokerSetting) {
          return names.subList(i, names.size());
        }
      }
    }
    return List.of(new Synonym(brokerSetting, 1));
  }

  private static void addUnlessHidden(List<ConfigEntry> entries, ConfigEntry entry) {
    if (entry.source() != Source.DEFAULT || !entry.setting().has(Trait.HIDDEN)) {
      entries.add(entry);
    }
  }
}
