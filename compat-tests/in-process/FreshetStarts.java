import dev.freshet.testkit.Freshet;

/** Times the testkit with its defaults. The argument is the number of starts. */
public final class FreshetStarts {
  public static void main(String[] args) throws Exception {
    Starts.time(
        Integer.parseInt(args[0]),
        () -> {
          Freshet broker = Freshet.start();
          return new Starts.Running(broker.bootstrapServers(), broker);
        });
  }
}
