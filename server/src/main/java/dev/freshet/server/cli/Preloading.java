package dev.freshet.server.cli;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultChannelId;
import io.netty.channel.epoll.Epoll;
import org.slf4j.LoggerFactory;

/** Initialises the log and Netty on a second core, while the first reads the settings. */
final class Preloading implements Runnable {
  private final Thread thread = new Thread(this, "freshet-preload");

  static Preloading start() {
    var preloading = new Preloading();
    preloading.thread.start();
    return preloading;
  }

  @Override
  public void run() {
    LoggerFactory.getILoggerFactory();
    Epoll.isAvailable();
    DefaultChannelId.newInstance();
    ByteBufAllocator.DEFAULT.isDirectBufferPooled();
  }

  /**
   * Must come before any other use of either library. Two threads that initialise the same classes
   * can deadlock, and slf4j warns of calls made while it starts.
   */
  void await() {
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
