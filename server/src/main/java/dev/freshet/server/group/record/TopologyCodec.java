package dev.freshet.server.group.record;

import dev.freshet.server.coordinator.FieldWriter;
import dev.freshet.server.coordinator.StructReader;
import dev.freshet.server.coordinator.StructWriter;
import dev.freshet.server.group.record.Topology.Copartition;
import dev.freshet.server.group.record.Topology.InternalTopic;
import dev.freshet.server.group.record.Topology.Subtopology;
import java.util.List;

/**
 * Writes and reads a topology. The lists of regular expressions stay empty, as no member may use
 * one.
 */
final class TopologyCodec {
  private TopologyCodec() {}

  static void write(StructWriter out, Topology topology) {
    out.fields.int32(topology.epoch());
    out.structs(topology.subtopologies(), TopologyCodec::writeSubtopology);
  }

  static Topology read(StructReader in) {
    return new Topology(in.fields.readInt(), in.structs(TopologyCodec::readSubtopology));
  }

  private static void writeSubtopology(StructWriter out, Subtopology subtopology) {
    out.fields.compactString(subtopology.id());
    out.array(subtopology.sources(), FieldWriter::compactString);
    out.fields.compactLength(0);
    out.structs(subtopology.changelogs(), TopologyCodec::writeTopic);
    out.array(subtopology.repartitionSinks(), FieldWriter::compactString);
    out.structs(subtopology.repartitionSources(), TopologyCodec::writeTopic);
    out.structs(subtopology.copartitions(), TopologyCodec::writeCopartition);
  }

  private static Subtopology readSubtopology(StructReader in) {
    String id = in.text();
    List<String> sources = in.array(StructReader::text);
    var unusedRegexes = in.array(StructReader::text);
    return new Subtopology(
        id,
        sources,
        in.structs(TopologyCodec::readTopic),
        in.array(StructReader::text),
        in.structs(TopologyCodec::readTopic),
        in.structs(TopologyCodec::readCopartition));
  }

  private static void writeTopic(StructWriter out, InternalTopic topic) {
    out.fields
        .compactString(topic.name())
        .int32(topic.partitions())
        .int16(topic.replicationFactor());
    out.pairs(topic.configs());
  }

  private static InternalTopic readTopic(StructReader in) {
    return new InternalTopic(in.text(), in.fields.readInt(), in.fields.readShort(), in.pairs());
  }

  private static void writeCopartition(StructWriter out, Copartition copartition) {
    out.array(copartition.sources(), (field, index) -> field.int16(index));
    out.fields.compactLength(0);
    out.array(copartition.repartitionSources(), (field, index) -> field.int16(index));
  }

  private static Copartition readCopartition(StructReader in) {
    List<Short> sources = readIndexes(in);
    var unusedRegexes = readIndexes(in);
    return new Copartition(sources, readIndexes(in));
  }

  private static List<Short> readIndexes(StructReader in) {
    return in.array(item -> item.fields.readShort());
  }
}
