package dev.freshet.server.cli;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultChannelId;
import io.netty.channel.epoll.Epoll;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.text.SimpleDateFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.jar.JarFile;
import org.slf4j.LoggerFactory;

/**
 * Initialises the log and Netty on a second core. That is the longest chain of a start, so the
 * first core does ahead of it what it is about to need, and then reads the settings.
 */
final class Preloading implements Runnable {
  private final Thread thread = new Thread(this, "freshet-preload");
  private final List<JarFile> jars = new ArrayList<>();

  static Preloading start() {
    var preloading = new Preloading();
    preloading.thread.start();
    preloading.openJarsFromTheEnd();
    var unusedFormat = new SimpleDateFormat("yyyy", Locale.getDefault(Locale.Category.FORMAT));
    var unusedNumber = new SecureRandom().nextLong();
    return preloading;
  }

  /**
   * The search for a logger reads every jar's directory, which the JDK shares among open copies.
   */
  private void openJarsFromTheEnd() {
    String[] paths = System.getProperty("java.class.path").split(File.pathSeparator, -1);
    try {
      for (int index = paths.length - 1; index >= paths.length / 2; index--) {
        jars.add(new JarFile(paths[index]));
      }
    } catch (IOException notAJar) {
      // The class loader deals with it.
    }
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
      for (JarFile jar : jars) {
        jar.close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
