package dev.freshet.server.config;

import dev.freshet.server.config.ConfigEntry.Origin;
import dev.freshet.server.config.ConfigEntry.Source;
import dev.freshet.server.config.Setting.Synonym;
import dev.freshet.server.config.Setting.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Lists every setting of a resource with its value and origins, as clients are told them. */
public final class Descriptions {
  private Descriptions() {}

  public static List<ConfigEntry> ofTopic(BrokerConfig broker, Map<String, String> own) {
    Values values = broker.topicConfig(own).values();
    var entries = new ArrayList<ConfigEntry>();
    for (Setting<?> setting : TopicSettings.all()) {
      var origins = new ArrayList<Origin>();
      String text = own.get(setting.name());
      if (text != null) {
        origins.add(new Origin(setting.name(), text, Source.TOPIC));
      }
      for (Synonym synonym : setting.synonyms()) {
        origins.addAll(broker.originsOf(synonym.setting()));
      }
      if (text != null || !setting.has(Trait.HIDDEN)) {
        entries.add(new ConfigEntry(setting, values.text(setting), origins));
      }
    }
    return entries;
  }
}
