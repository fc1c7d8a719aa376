package dev.freshet.server.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.freshet.server.metadata.MetadataRecord.AclAdded;
import dev.freshet.server.metadata.MetadataRecord.AclRemoved;
import dev.freshet.server.metadata.MetadataRecord.BrokerChanged;
import dev.freshet.server.metadata.MetadataRecord.BrokerRegistered;
import dev.freshet.server.metadata.MetadataRecord.ConfigsSet;
import dev.freshet.server.metadata.MetadataRecord.DeletionForgotten;
import dev.freshet.server.metadata.MetadataRecord.FoldersRemoved;
import dev.freshet.server.metadata.MetadataRecord.LevelSupported;
import dev.freshet.server.metadata.MetadataRecord.NodeRemoved;
import dev.freshet.server.metadata.MetadataRecord.PartitionsAdded;
import dev.freshet.server.metadata.MetadataRecord.PartitionsChanged;
import dev.freshet.server.metadata.MetadataRecord.ProducerIdsReserved;
import dev.freshet.server.metadata.MetadataRecord.QuotasSet;
import dev.freshet.server.metadata.MetadataRecord.ScramCredentialRemoved;
import dev.freshet.server.metadata.MetadataRecord.ScramCredentialSet;
import dev.freshet.server.metadata.MetadataRecord.ScramDecoyKeySet;
import dev.freshet.server.metadata.MetadataRecord.TopicCreated;
import dev.freshet.server.metadata.MetadataRecord.TopicDeleted;
import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.acl.Operation;
import dev.freshet.server.security.acl.Pattern;
import dev.freshet.server.security.acl.ResourceType;
import dev.freshet.server.security.sasl.ScramCredential;
import dev.freshet.server.security.sasl.ScramMechanism;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RecordCodecTest {
  private static final Uuid ID = new Uuid(1, 2);
  private static final String ID_HEX = "0000000000000001 0000000000000002";
  private static final List<PartitionImage> PARTITIONS =
      List.of(new PartitionImage(List.of(4, 5), List.of(5), 5, 6, 7));
  private static final String PARTITIONS_HEX =
      "00000001 00000002 00000004 00000005 00000001 00000005 00000005 00000006 00000007";

  private static final Acl ACL =
      new Acl(new Pattern(ResourceType.TOPIC, "t", true), "U:a", "*", Operation.WRITE, false);
  private static final String ACL_HEX = "02 0000000174 01 00000003553a61 000000012a 04 00";

  /** Data folders hold these bytes, so they must never change. */
  static Stream<Arguments> layouts() {
    return Stream.of(
        arguments(
            new BrokerRegistered(
                new BrokerImage(3, Map.of("L", new Endpoint("h", 9)), "r", Map.of(ID, "/"))),
            "0100 00000003 00000001 000000014c 0000000168 00000009 01 0000000172 00000001"
                + ID_HEX
                + "000000012f"),
        arguments(
            new BrokerRegistered(new BrokerImage(0, Map.of(), null, Map.of())),
            "0100 00000000 00000000 00 00000000"),
        arguments(
            new TopicCreated(new TopicImage("t", ID, PARTITIONS, Map.of("k", ""))),
            "0200 0000000174" + ID_HEX + PARTITIONS_HEX + "00000001 000000016b 00000000"),
        arguments(new PartitionsAdded(ID, PARTITIONS), "0300" + ID_HEX + PARTITIONS_HEX),
        arguments(
            new BrokerChanged(
                new BrokerImage(
                    3,
                    Map.of(),
                    null,
                    Map.of(),
                    9,
                    BrokerImage.State.FENCED,
                    new BrokerImage.Traits("L", 2, 5, true))),
            "2000 00000003 00000000 00 00000000 0000000000000009 0000000646454e434544 000000014c"
                + "00000002 0000000000000005 01"),
        arguments(new LevelSupported(3, 1), "2100 00000003 00000001"),
        arguments(
            new ScramCredentialSet(
                new ScramCredential("u", ScramMechanism.SHA_512, 4096, "a", "b", "c")),
            "4000 0000000175 02 00001000 0000000161 0000000162 0000000163"),
        arguments(new ScramCredentialRemoved("u", ScramMechanism.SHA_256), "4100 0000000175 01"),
        arguments(new ScramDecoyKeySet("k"), "4200 000000016b"),
        arguments(new NodeRemoved(3), "2200 00000003"),
        arguments(
            new PartitionsChanged(
                ID,
                Map.of(
                    8,
                    new PartitionImage(
                        List.of(4),
                        List.of(),
                        -1,
                        6,
                        7,
                        List.of(1),
                        List.of(2),
                        List.of(3),
                        List.of(4),
                        List.of(5)))),
            "2300"
                + ID_HEX
                + "00000001 00000008 0000000100000004 00000000 ffffffff 00000006 00000007"
                + "0000000100000001 0000000100000002 0000000100000003 0000000100000004 0000000100000005"),
        arguments(new FoldersRemoved(ID, 3), "2400" + ID_HEX + "00000003"),
        arguments(new AclAdded(ACL), "1000" + ACL_HEX),
        arguments(new AclRemoved(ACL), "1100" + ACL_HEX),
        arguments(
            new QuotasSet(new QuotaEntity("", null), Map.of("k", 2.0)),
            "1200 01 00000000 00 00000001 000000016b 4000000000000000"),
        arguments(new TopicDeleted(ID), "0400" + ID_HEX),
        arguments(new DeletionForgotten(ID), "0500" + ID_HEX),
        arguments(
            new ConfigsSet(ConfigResource.group("é"), Map.of("b", "2", "a", "1")),
            "0600 0000000547524f5550 00000002c3a9 00000002 0000000161 0000000131 0000000162 0000000132"),
        arguments(new ProducerIdsReserved(1L << 32), "0700 0000000100000000"));
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void everyRecordKeepsItsLayout(MetadataRecord record, String hex) throws IOException {
    byte[] twice = HexFormat.of().parseHex(hex.replace(" ", "").repeat(2));

    assertThat(RecordCodec.encode(List.of(record, record))).isEqualTo(twice);
    assertThat(RecordCodec.decode(ByteBuffer.wrap(twice))).containsExactly(record, record);
  }
}
