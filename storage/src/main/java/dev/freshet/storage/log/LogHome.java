package dev.freshet.storage.log;

import dev.freshet.storage.disk.FreeSpace;
import dev.freshet.storage.disk.OpenFiles;
import java.io.IOException;
import java.nio.file.Path;

/** What a log needs of the data folder that holds it. */
public interface LogHome {
  Path path();

  OpenFiles files();

  FreeSpace freeSpace();

  ProducerBudget producerBudget();

  /** Makes a log's directory, durably, after clearing away any deleted log of the same name. */
  void createDirectory(Log creator) throws IOException;
}
