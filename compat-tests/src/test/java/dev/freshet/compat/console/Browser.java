package dev.freshet.compat.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;

/**
 * Headless Chromium. It and its driver are looked for on the PATH, unless {@code -Dchromium=FILE}
 * and {@code -Dchromedriver=FILE} name them.
 */
final class Browser implements AutoCloseable {
  static final int WIDE = 1200;
  static final int NARROW = 390;
  private static final int HEIGHT = 800;

  private final ChromeDriver driver;
  private final String site;

  Browser(String site) {
    this.site = site;
    var options = new ChromeOptions().setBinary(program("chromium"));
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-dev-shm-usage",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // It does not start as root otherwise.
    }
    options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL"));
    var service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(program("chromedriver"))
            .withTimeout(Eventually.PATIENCE)
            .build();
    driver = new ChromeDriver(service, options);
    emulate(WIDE, "light");
  }

  private static File program(String name) {
    return Stream.concat(
            Stream.ofNullable(System.getProperty(name)).map(File::new),
            Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, name)))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "Put " + name + " on the PATH, or give -D" + name + "=FILE."));
  }

  void emulate(int width, String scheme) {
    resize(width, HEIGHT);
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  private void resize(long width, long height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Loads a link afresh, as its receiver would, and waits for some texts. */
  void open(String fragment, String... texts) {
    visit("about:blank");
    visit(site + "/" + fragment);
    awaitText(texts);
  }

  void visit(String url) {
    driver.get(url);
  }

  void awaitText(String... texts) {
    for (String each : texts) {
      Eventually.holds(() -> assertThat(text()).contains(each));
    }
  }

  String text() {
    return (String) run("return document.body.innerText");
  }

  String fragment() {
    return (String) run("return location.hash");
  }

  /** The texts of all that a selector matches. */
  @SuppressWarnings("unchecked")
  List<String> texts(String selector) {
    return (List<String>)
        run(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText)",
            selector);
  }

  WebElement find(String selector) {
    Eventually.holds(() -> assertThat(texts(selector)).as(selector).isNotEmpty());
    return driver.findElement(By.cssSelector(selector));
  }

  void click(String text) {
    driver.findElement(By.xpath("(//a|//button)[normalize-space()='" + text + "']")).click();
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** Since the last call: script errors, refusals by the security policy, and failed loads. */
  List<String> complaints() {
    return driver.manage().logs().get("browser").getAll().stream()
        .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
        .map(LogEntry::getMessage)
        .toList();
  }

  /** Of the whole page, up to twice the window's height. */
  void saveScreenshot(Path file) throws IOException {
    long width = (Long) run("return innerWidth");
    resize(width, Math.min(2 * HEIGHT, (Long) run("return document.documentElement.scrollHeight")));
    driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
    Files.write(file, driver.getScreenshotAs(OutputType.BYTES));
    resize(width, HEIGHT);
  }

  @Override
  public void close() {
    driver.quit();
  }
}
