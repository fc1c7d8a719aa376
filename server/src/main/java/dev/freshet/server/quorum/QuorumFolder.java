package dev.freshet.server.quorum;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.Address;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What a node of a cluster keeps of the quorum.
 *
 * <pre>
 * member    this store's name, written before any other node hears it
 * charter   the cluster that it belongs to. Writing this commits the node to it.
 * raft/     on a controller: Ratis' log and snapshot, made before the charter is written
 * </pre>
 */
public final class QuorumFolder implements Closeable {
  /** Constants, so that a single node can look for the charter without loading this class. */
  public static final String NAME = "quorum";

  public static final String CHARTER = "charter";
  private static final String MEMBER = "member";
  private static final String RAFT = "raft";

  private final Disk disk;
  private final Path path;
  private @Nullable Closeable lock;

  public QuorumFolder(Disk disk, Path metadataFolder) {
    this.disk = disk;
    path = metadataFolder.resolve(NAME);
  }

  /** Creates the folder if need be, and locks it. */
  void claim() throws IOException, StartupException {
    create(path);
    lock = disk.tryLock(path.resolve(".lock")).orElse(null);
    if (lock == null) {
      throw new StartupException(
          path + " is locked by another node. Stop it or set log.dirs to another folder.");
    }
  }

  private void create(Path folder) throws IOException {
    Path parent = requireNonNull(folder.getParent());
    if (!disk.exists(parent)) {
      create(parent);
    }
    if (!disk.exists(folder)) {
      disk.createDirectory(folder);
    }
    if (disk.isWritableDirectory(parent)) {
      disk.syncDirectory(parent);
    }
  }

  /** The member that was stored, at the address that it has now. */
  @Nullable Member member(@Nullable Address address) throws IOException {
    return read(
        MEMBER, lines -> Member.parse(lines.get(0) + "@" + (address == null ? "" : address)));
  }

  void store(Member member) throws IOException {
    write(MEMBER, List.of(member.name()));
  }

  @Nullable Charter charter() throws IOException {
    return read(
        CHARTER,
        lines ->
            new Charter(
                lines.get(0),
                Uuid.fromString(lines.get(1)),
                lines.stream().skip(2).map(Member::parse).toList()));
  }

  void store(Charter charter) throws IOException {
    List<String> lines =
        new ArrayList<>(List.of(charter.clusterId(), charter.groupId().toString()));
    charter.founders().forEach(founder -> lines.add(founder.toString()));
    write(CHARTER, lines);
  }

  RaftFolder raft(Charter charter) {
    return new RaftFolder(disk, path.resolve(RAFT), charter);
  }

  /** Guards entries that have lost the files beside them. They may be the only copy. */
  void requireNoEntries() throws IOException {
    Path raft = path.resolve(RAFT);
    for (String group : disk.exists(raft) ? disk.list(raft) : List.<String>of()) {
      Path segments = raft.resolve(group).resolve("current");
      if (disk.exists(segments) && disk.list(segments).stream().anyMatch(Segment::isSegment)) {
        throw new DamageException("files that belong with the log in " + segments + " are missing");
      }
    }
  }

  /** Reads every byte of a stopped node's store, and fails for what would stop its start. */
  public void verify() throws StartupException {
    try {
      member(null);
      Charter charter = charter();
      if (charter != null && raft(charter).exists()) {
        raft(charter).verify();
      } else {
        requireNoEntries();
      }
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  StartupException unusable(IOException cause) {
    return new StartupException(
        cause instanceof DamageException
            ? "Cannot trust this node's copy of the metadata: %s. If a majority of the voters is sound, delete %s, and the node copies it from them; otherwise restore the data folder from a backup."
                .formatted(cause.getMessage(), path)
            : "Cannot use " + path + ": " + cause + ". Free space or mend the disk.",
        cause);
  }

  /** Each file is lines of text, of which the last is a checksum of the others. */
  private <T> @Nullable T read(String name, Function<List<String>, T> parser) throws IOException {
    Path file = path.resolve(name);
    if (!disk.exists(file)) {
      return null;
    }
    List<String> lines = new String(disk.readAll(file), UTF_8).lines().toList();
    List<String> content = lines.subList(0, Math.max(0, lines.size() - 1));
    if (content.isEmpty() || !checksum(content).equals(lines.get(content.size()))) {
      throw new DamageException(file + " fails its checksum");
    }
    return parser.apply(content);
  }

  private void write(String name, List<String> lines) throws IOException {
    String text = String.join("\n", lines) + "\n" + checksum(lines) + "\n";
    disk.replace(path.resolve(name), ByteBuffer.wrap(text.getBytes(UTF_8)));
  }

  private static String checksum(List<String> lines) {
    byte[] bytes = String.join("\n", lines).getBytes(UTF_8);
    return Integer.toHexString(History.checksum(bytes, 0, bytes.length));
  }

  @Override
  public void close() throws IOException {
    if (lock != null) {
      lock.close();
    }
  }
}
