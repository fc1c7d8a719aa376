package dev.freshet.compat.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a process has used, as Linux accounts for it. */
record Usage(long pid) {
  /** User and system time of all its threads. */
  long cpuNanos() {
    return ProcessHandle.of(pid).orElseThrow().info().totalCpuDuration().orElseThrow().toNanos();
  }

  long residentBytes() throws IOException {
    return field("status", "VmRSS:") * 1024;
  }

  /** Bytes that read calls returned, cached or not. Reading mapped files does not count. */
  long readBytes() throws IOException {
    return field("io", "rchar:");
  }

  /** Bytes that had to come from the disk. */
  long diskReadBytes() throws IOException {
    return field("io", "read_bytes:");
  }

  int threads() throws IOException {
    return (int) field("status", "Threads:");
  }

  int openFiles() throws IOException {
    try (var files = Files.list(proc("fd"))) {
      return (int) files.count();
    }
  }

  private long field(String file, String name) throws IOException {
    try (var lines = Files.lines(proc(file))) {
      String line = lines.filter(each -> each.startsWith(name)).findFirst().orElseThrow();
      return Long.parseLong(line.replaceAll("\\D", ""));
    }
  }

  private Path proc(String file) {
    return Path.of("/proc", String.valueOf(pid), file);
  }
}
