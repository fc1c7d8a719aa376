package dev.freshet.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Reads a server.properties, in UTF-8. */
public final class ConfigFile {
  private static final int MAX_BYTES = 1 << 20;

  private ConfigFile() {}

  /** The file's keys and values, in a map that the caller may add overrides to. */
  public static Map<String, String> read(Path file) throws ConfigException {
    var properties = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw unreadable(file, "it is larger than 1 MiB. Check the path");
      }
      properties.load(new StringReader(withoutInvisibleEdges(new String(bytes, UTF_8))));
    } catch (NoSuchFileException e) {
      throw unreadable(file, "there is no such file. Check the path");
    } catch (AccessDeniedException e) {
      throw unreadable(file, "permission is denied. Let this user read it");
    } catch (IOException e) {
      throw unreadable(file, e.getMessage() + ". Check the path");
    } catch (IllegalArgumentException e) {
      throw unreadable(file, "a \\u is not followed by four hex digits. Write a backslash as \\\\");
    }
    var settings = new TreeMap<String, String>();
    for (String key : properties.stringPropertyNames()) {
      String value = properties.getProperty(key, "");
      // Garbled keys would all be ignored, and a garbled path would name a new, empty folder.
      if (isGarbled(key) || isGarbled(value)) {
        throw unreadable(file, "it is not UTF-8 text. Save it as UTF-8");
      }
      settings.put(key, value);
    }
    return settings;
  }

  /** A byte order mark would join the first key; a space after a backslash would end the value. */
  private static String withoutInvisibleEdges(String text) {
    var clean = new StringBuilder();
    for (String line : text.split("\n", -1)) {
      clean.append(line.replace("\uFEFF", "").stripTrailing()).append('\n');
    }
    return clean.toString();
  }

  private static boolean isGarbled(String text) {
    return text.indexOf('\uFFFD') >= 0 || text.indexOf('\0') >= 0;
  }

  private static ConfigException unreadable(Path file, String reason) {
    return new ConfigException(
        "Cannot read " + ConfigException.printable(file.toString()) + ": " + reason + ".");
  }
}
