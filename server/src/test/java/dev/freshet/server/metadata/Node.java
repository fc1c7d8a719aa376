package dev.freshet.server.metadata;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A controller on a real folder, whose operations run in the caller's thread. */
final class Node implements AutoCloseable {
  static final int ID = 1;

  final FlakyDisk disk = new FlakyDisk();
  final Path folder;
  final Path file;
  private final BrokerConfig config;
  Controller controller;

  Node(Path parent, Map<String, String> settings) throws Exception {
    folder = parent.resolve("metadata");
    file = folder.resolve(LogFile.NAME);
    var all = new HashMap<>(settings);
    all.put("node.id", Integer.toString(ID));
    all.put("log.dirs", parent.toString());
    config = BrokerConfig.parse(all);
    open();
  }

  void open() throws StartupException {
    // The same seed each time, so that a new topic's id must avoid those of earlier runs.
    controller = Controller.open(disk, folder, config, "cluster", Runnable::run, new Random(1));
  }

  void restart() throws Exception {
    close();
    open();
  }

  StoredMetadata load() throws StartupException {
    return StoredMetadata.load(disk, folder, config, "cluster");
  }

  MetadataImage image() {
    return controller.image();
  }

  List<String> topicNames() {
    return image().topics().stream().map(TopicImage::name).toList();
  }

  void register(int nodeId) {
    var endpoints = Map.of("PLAINTEXT", new Endpoint("localhost", 9092));
    controller.registerBroker(nodeId, endpoints, null, Map.of()).join();
  }

  Outcome<TopicImage> create(String name, int partitions) {
    var topic = new NewTopic(name, partitions, 1, List.of(), Map.of());
    return controller.createTopics(List.of(topic), false).join().get(0);
  }

  Outcome<TopicImage> grow(String name, int totalCount) {
    var growth = new NewPartitions(name, totalCount, null);
    return controller.createPartitions(List.of(growth), false).join().get(0);
  }

  Outcome<TopicImage> delete(String name) {
    return controller.deleteTopics(List.of(new TopicRef.ByName(name))).join().get(0);
  }

  Outcome<Map<String, String>> configure(ConfigResource resource, Map<String, String> configs) {
    return controller.alterConfigs(resource, current -> configs, false).join();
  }

  @Override
  public void close() throws IOException {
    controller.close();
  }
}
