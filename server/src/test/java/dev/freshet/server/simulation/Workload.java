package dev.freshet.server.simulation;

import dev.freshet.storage.simulation.Choices;
import java.io.IOException;
import java.util.function.Supplier;

/** Clients of one kind, who remember what they were told. */
interface Workload {
  /** Offers its requests, which go to whichever process is running. */
  void addTo(Choices steps, Supplier<Life> life);

  /** Checks a process that has just recovered, and takes over what a crash was free to decide. */
  void audit(Life life) throws IOException;
}
