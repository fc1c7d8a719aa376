package dev.freshet.compat.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.compat.harness.Checkout;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.utils.internals.Exit;

/** A second JVM that runs one tool after another, since starting one for each takes seconds. */
final class ToolsInOneJvm implements AutoCloseable {
  private static final String END = "\0";

  private final Process process;
  private final BufferedReader answers;
  private final Writer commands;

  ToolsInOneJvm() throws IOException {
    List<String> options = new ArrayList<>(Tool.JVM_OPTIONS);
    options.add("-Dorg.slf4j.simpleLogger.log.org.apache.kafka=off");
    process =
        new ProcessBuilder(Checkout.java(options, ToolsInOneJvm.class.getName()))
            .redirectError(Redirect.DISCARD)
            .start();
    answers = process.inputReader(UTF_8);
    commands = process.outputWriter(UTF_8);
  }

  /**
   * All that a command prints, and last its exit status unless that is 0.
   *
   * @param command a tool's name and arguments, perhaps followed by {@code <} and escaped input
   */
  List<String> run(String command) throws IOException {
    commands.write(command + "\n");
    commands.flush();
    List<String> printed = new ArrayList<>();
    for (String line = answers.readLine(); !END.equals(line); line = answers.readLine()) {
      if (line == null) {
        throw new IOException("The JVM ended during " + command);
      }
      printed.add(line);
    }
    return printed;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] none) throws Exception {
    var out = new PrintStream(System.out, true, UTF_8);
    var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] commandAndInput = (line + " < ").split(" < ", -1);
      var printed = new ByteArrayOutputStream();
      System.setIn(new ByteArrayInputStream(commandAndInput[1].translateEscapes().getBytes(UTF_8)));
      printTo(printed);
      int status = call(commandAndInput[0].split(" ", 0));
      out.println(printed.toString(UTF_8));
      out.println(status == 0 ? END : "exit " + status + "\n" + END);
    }
    Runtime.getRuntime().halt(0);
  }

  private static int call(String[] words) throws ReflectiveOperationException {
    var status = new AtomicReference<Integer>();
    Exit.setExitProcedure(
        (code, message) -> {
          status.compareAndSet(null, code);
          printTo(OutputStream.nullOutputStream());
          throw new Exited();
        });
    Tool tool = Tool.valueOf(words[0].toUpperCase(Locale.ROOT).replace('-', '_'));
    try {
      Object arguments = Arrays.copyOfRange(words, 1, words.length);
      Class.forName(tool.mainClass).getMethod("main", String[].class).invoke(null, arguments);
    } catch (InvocationTargetException e) {
      if (status.compareAndSet(null, 1)) {
        System.err.println(e.getCause());
      }
    }
    return status.get() == null ? 0 : status.get();
  }

  private static void printTo(OutputStream target) {
    System.setOut(new PrintStream(target, true, UTF_8));
    System.setErr(System.out);
  }

  /** Unwinds a tool that would have ended the JVM. */
  private static final class Exited extends Error {}
}
