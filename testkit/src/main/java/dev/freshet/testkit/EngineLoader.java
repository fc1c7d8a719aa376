package dev.freshet.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;

/**
 * Loads the broker and its libraries from folders of this jar that no other class loader looks in.
 * Of the application they see only this API and slf4j, so no version of a library can clash.
 *
 * <p>Renaming their packages would not do: zstd's and snappy's native code is bound to the original
 * names, and settings hold names of Kafka's classes, which would be renamed too.
 */
final class EngineLoader extends ClassLoader {
  private static final String ENGINE_FOLDER = "META-INF/freshet/engine/";
  private static final String LOGGING_FOLDER = "META-INF/freshet/logging/";
  private static final String BUILDER = "dev.freshet.testkit.engine.Blueprint";

  static {
    registerAsParallelCapable();
  }

  private static final ClassLoader ENGINE = open(EngineLoader.class.getClassLoader());

  private final JarFile jar;
  private final List<String> folders;

  private EngineLoader(ClassLoader application, JarFile jar) {
    super("freshet", application);
    this.jar = jar;
    boolean applicationLogs = application.getResource("org/slf4j/LoggerFactory.class") != null;
    folders = applicationLogs ? List.of(ENGINE_FOLDER) : List.of(ENGINE_FOLDER, LOGGING_FOLDER);
  }

  static Freshet.Builder newBuilder() {
    try {
      return (Freshet.Builder) ENGINE.loadClass(BUILDER).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot load the broker from freshet-testkit's jar", e);
    }
  }

  private static ClassLoader open(ClassLoader application) {
    URL builder = application.getResource(ENGINE_FOLDER + fileOf(BUILDER));
    if (builder == null) {
      return application; // The module is not packed, as in an IDE that has Freshet's sources open.
    }
    try {
      if (builder.openConnection() instanceof JarURLConnection connection) {
        // The cached one could be closed by whoever else reads the jar.
        connection.setUseCaches(false);
        return new EngineLoader(application, connection.getJarFile());
      }
      throw new IOException(builder + " is not in a jar. Put freshet-testkit's on the class path.");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      ZipEntry own = entry(fileOf(name));
      if (own != null) {
        return define(name, own);
      }
    }
    boolean shared = name.startsWith("dev.freshet.testkit.") || name.startsWith("org.slf4j.");
    return (shared ? getParent() : getPlatformClassLoader()).loadClass(name);
  }

  private Class<?> define(String name, ZipEntry entry) throws ClassNotFoundException {
    try (InputStream content = jar.getInputStream(entry)) {
      byte[] bytes = content.readNBytes((int) entry.getSize());
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    ZipEntry own = entry(name);
    return own == null ? null : getParent().getResource(own.getName());
  }

  @Override
  public Enumeration<URL> getResources(String name) {
    URL own = getResource(name);
    return Collections.enumeration(own == null ? List.of() : List.of(own));
  }

  private @Nullable ZipEntry entry(String name) {
    for (String folder : folders) {
      ZipEntry entry = jar.getEntry(folder + name);
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  private static String fileOf(String className) {
    return className.replace('.', '/') + ".class";
  }
}
