package dev.freshet.compat.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Port;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;

/** The console in Chromium. It leaves a screenshot of each page in target/screenshots. */
@FreshetOnly
@Tag("heavy")
@Execution(ExecutionMode.SAME_THREAD)
@SuppressWarnings("FutureReturnValueIgnored") // Sends are flushed, and then looked for.
class BrowserTest {
  private static final String SCRIPT = "<script>ran=1</script><img src=x onerror=\"ran=1\">";

  private static Port port;
  private static BrokerProcess broker;
  private static Shop shop;
  private static Browser browser;

  @BeforeAll
  static void start() {
    port = Port.reserve();
    String address = BrokerProcess.HOST + ":" + port.number();
    broker = BrokerProcess.create().set("freshet.http.listener", address).start();
    shop = new Shop(broker);
    browser = new Browser("http://" + address);
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable part : new AutoCloseable[] {browser, shop, broker, port}) {
      if (part != null) {
        part.close();
      }
    }
  }

  @AfterEach
  void theBrowserHasNoComplaint() {
    browser.emulate(Browser.WIDE, "light");
    assertThat(browser.complaints()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "topics, #/topics, shipments, table",
    "records, #/topics/orders/records, customer-, details",
    "record, #/topics/orders/record?partition=0&offset=0, Read on from here, pre",
    "advice, #/topics/orders/advice?run=1&with=payments, Not co-partitioned, .findings",
    "segments, #/topics/orders/segments, active, table",
    "configs, #/topics/orders/configs, This topic, table",
    "groups, #/groups, 1 idle, table",
    "idle, #/group?id=dispatch, There are too few: shipments has 2, canvas",
    "group, #/group?id=billing, billing-2, canvas",
    "topic, #/topics/orders, in partition 7, canvas",
    "overview, #/, 1 of its 3 members has no partition, canvas",
  })
  void eachPageFitsAnyScreenInEitherTheme(String name, String link, String text, String selector)
      throws IOException {
    browser.open(link, text);
    browser.find(selector);

    photograph(name);
  }

  private static void photograph(String name) throws IOException {
    Path folder = Files.createDirectories(Path.of("target", "screenshots"));
    Set<Object> backgrounds = new HashSet<>();
    for (String look : List.of("light", "dark", "narrow")) {
      browser.emulate(
          look.equals("narrow") ? Browser.NARROW : Browser.WIDE,
          look.equals("dark") ? "dark" : "light");
      browser.saveScreenshot(folder.resolve(name + "-" + look + ".png"));
      assertThat(browser.run("return document.documentElement.scrollWidth <= innerWidth"))
          .as("%s fits when %s", name, look)
          .isEqualTo(true);
      backgrounds.add(browser.run("return getComputedStyle(document.body).backgroundColor"));
    }
    assertThat(backgrounds).hasSize(2);
  }

  @Test
  void scriptsInRecordsAndNamesStayText() throws Exception {
    broker.createTopic("comments", 1, Map.of());
    var record = new ProducerRecord<>("comments", "key" + SCRIPT, "value" + SCRIPT);
    record.headers().add("name" + SCRIPT, ("header" + SCRIPT).getBytes(UTF_8));
    String group = "../+&#%" + SCRIPT;
    try (var producer = broker.producer();
        var consumer = broker.consumer(Map.of("group.id", group, "client.id", "client" + SCRIPT))) {
      IntStream.range(0, 300).forEach(i -> producer.send(record));
      producer.flush();
      consumer.subscribe(List.of("comments"));
      Eventually.holds(() -> assertThat(consumer.poll(Duration.ofMillis(100))).isNotEmpty());
      consumer.commitSync();

      browser.open("#/topics/comments/records");
      browser.find("summary").click();
      showsAsText("key", "value", "name", "header");
      browser.open("#/topics/comments/advice?run=1");
      showsAsText("key");
      browser.open("#/groups", group);
      showsAsText("");
      browser.find("a[href*=onerror]").click();
      showsAsText("client", "../+&#%");
      browser.open("#/topics/comments/records?text=" + URLEncoder.encode(SCRIPT, UTF_8));
      showsAsText("value");
    }
  }

  private static void showsAsText(String... prefixes) {
    browser.awaitText(Stream.of(prefixes).map(prefix -> prefix + SCRIPT).toArray(String[]::new));
    assertThat(browser.texts("main script, main img")).isEmpty();
    assertThat(browser.run("return window.ran")).isNull();
  }

  @Test
  void jsonIsLaidOutExactlyBinaryIsHexAndAbortedRecordsAreMarked() throws Exception {
    broker.createTopic("mixed", 1, Map.of());
    try (var producer = broker.producer(Map.of("transactional.id", "mixer"))) {
      producer.initTransactions();
      producer.beginTransaction();
      var json =
          new ProducerRecord<>(
              "mixed", "json", "{\"id\":12345678901234567890,\"a\":[\"x,\\\"y\",{}]}");
      json.headers().add("trace-id", "4bf92f35".getBytes(UTF_8));
      producer.send(json);
      producer.send(new ProducerRecord<>("mixed", null, "\0\1AB"));
      producer.commitTransaction();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("mixed", "regret", "never mind")).get();
      producer.abortTransaction();
    }

    browser.open("#/topics/mixed/records?from=oldest", "aborted");
    browser.find("details:nth-child(1) summary").sendKeys(Keys.ENTER);
    browser.find("details:nth-child(2) summary").click();

    Eventually.holds(
        () ->
            assertThat(browser.texts("pre"))
                .map(text -> text.replaceAll(" {5,}", " "))
                .containsExactly(
                    "json",
                    "{\n  \"id\": 12345678901234567890,\n  \"a\": [\n    \"x,\\\"y\",\n    {}\n  ]\n}",
                    "000000  00 01 41 42 ··AB"));
    assertThat(browser.texts(".aborted summary")).singleElement().asString().contains("regret");
    photograph("opened");
  }

  @Test
  void textThatWouldReadBackwardsIsHex() {
    broker.createTopic("mirror", 1, Map.of());
    try (var producer = broker.producer()) {
      producer.send(new ProducerRecord<>("mirror", Character.toString(0x202e) + "ab"));
    }

    browser.open("#/topics/mirror/records", "e2 80 ae 61 62");
  }

  @Test
  void aPartitionNamesItsMemberById() throws Exception {
    browser.open("#/group?id=dispatch", "shipments-0");

    try (var admin = broker.admin()) {
      var group = admin.describeConsumerGroups(List.of("dispatch")).all().get().get("dispatch");
      assertThat(group.members())
          .filteredOn(member -> !member.assignment().topicPartitions().isEmpty())
          .isNotEmpty()
          .allSatisfy(
              member ->
                  assertThat(browser.texts("tr"))
                      .anyMatch(
                          row ->
                              row.startsWith("shipments-") && row.contains(member.consumerId())));
    }
  }

  @Test
  void aTailShowsWhatComesOnceAndCanBePaused() throws Exception {
    broker.createTopic("ticks", 2, Map.of());
    browser.open("#/topics/ticks/records?from=live", "Waiting for records");
    try (var producer = broker.producer()) {
      producer.send(new ProducerRecord<>("ticks", "first tick")).get();
      browser.awaitText("first tick");
      browser.click("Pause");
      browser.awaitText("Resume");
      producer.send(new ProducerRecord<>("ticks", "second tick")).get();
      browser.click("Resume");
      browser.awaitText("second tick");
    }

    assertThat(browser.texts("summary .code")).containsExactly("second tick", "first tick");
  }

  @Test
  void theKeyboardAloneFindsARecordAndTheLinkRepeatsTheSearch() {
    browser.open("#/", "Brokers up");
    browser.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER);
    browser.awaitText("shipments");
    browser.press("/", "shipm");
    browser.awaitText("1 topic");
    for (int i = 0; i < 10 && !browser.texts("a:focus").contains("shipments"); i++) {
      browser.press(Keys.TAB);
    }
    browser.press(Keys.ENTER);
    browser.awaitText("Size by partition");
    browser.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER);
    browser.awaitText("Key is");
    browser.press("/", "parcel-0", Keys.ENTER);
    browser.awaitText("Searched");

    browser.open(browser.fragment(), "Searched");

    assertThat(browser.texts("summary .code")).containsExactly("parcel-0", "sent");
  }

  @Test
  void twoThousandPartitionsMakeASmallPageThatSorts() throws Exception {
    broker.createTopic("clicks", 2000, Map.of());
    try (var producer = broker.producer()) {
      for (int partition = 0; partition < 2000; partition += 20) {
        producer.send(new ProducerRecord<>("clicks", partition, null, "x".repeat(partition)));
      }
    }

    browser.open("#/topics/clicks", "1–50 of 2,000", "in partition 1980");
    assertThat(browser.texts("main *")).hasSizeLessThan(1500);
    photograph("wide");
    browser.emulate(Browser.WIDE, "light");
    browser.click("Size");
    Eventually.holds(() -> assertThat(browser.texts("td:first-child")).startsWith("1980", "1960"));
    browser.click("Records");
    browser.awaitText("50 records", "50 offsets to go");
    browser.click("Read on");
    browser.awaitText("100 records", "No more to read");
  }

  @Test
  void itWorksBehindALoginAndKeepsItsLastAnswerWhenTheBrokerGoes() throws IOException {
    try (Port own = Port.reserve();
        BrokerProcess guarded = BrokerProcess.create()) {
      String address = BrokerProcess.HOST + ":" + own.number();
      guarded
          .set("freshet.http.listener", address)
          .set(
              "listeners",
              "PLAINTEXT://%s,SASL_PLAINTEXT://127.0.0.1:0,CONTROLLER://%s"
                  .formatted(guarded.bootstrap(), guarded.controllerAddress()))
          .set(
              "listener.security.protocol.map",
              "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT")
          .set("sasl.enabled.mechanisms", "PLAIN")
          .set(
              "listener.name.sasl_plaintext.plain.sasl.jaas.config",
              "org.apache.kafka.common.security.plain.PlainLoginModule required user_ann=\"pw\";")
          .start();

      browser.visit("http://ann:pw@" + address + "/#/topics");
      browser.awaitText("No topics yet");
      guarded.stop();
      browser.awaitText("The broker does not answer", "No topics yet");
      photograph("away");
      browser.visit("about:blank");
    }

    assertThat(browser.complaints()).isNotEmpty().allMatch(line -> line.contains("net::ERR_"));
  }

  @Test
  void theFormStartsAtATimeOrAnOffset() {
    broker.createTopic("diary", 1, Map.of());
    try (var producer = broker.producer()) {
      producer.send(
          new ProducerRecord<>("diary", 0, System.currentTimeMillis() - 3_600_000, null, "old"));
      producer.send(new ProducerRecord<>("diary", "recent"));
    }
    browser.open("#/topics/diary/records", "2 records");

    browser.find("option[value=time]").click();
    browser.find("input[name=moment]"); // It offers ten minutes ago.
    browser.click("Search");
    browser.awaitText("1 record");
    assertThat(browser.texts("summary .code")).containsExactly("recent");

    browser.find("option[value=offset]").click();
    browser.find("input[name=at]").sendKeys(Keys.ENTER);
    browser.awaitText("2 records");
    assertThat(browser.texts("summary .code")).containsExactly("old", "recent");
  }

  @Test
  void onePartitionsLagCanBeChartedAndTheThemeSwitched() {
    String background = "return getComputedStyle(document.body).backgroundColor";
    browser.open("#/group?id=billing", "The 6 that lag most");
    Object light = browser.run(background);

    browser.find("button[aria-label='Chart orders-3']").click();
    browser.find("button.theme").click();

    Eventually.holds(
        () ->
            assertThat(browser.texts(".u-label"))
                .filteredOn(label -> label.startsWith("orders"))
                .containsExactly("orders-3"));
    assertThat(browser.run(background)).isNotEqualTo(light);
    browser.find("button.theme").click();
    Eventually.holds(() -> assertThat(browser.run(background)).isEqualTo(light));
  }

  @Test
  void whatIsMissingIsSaid() throws IOException {
    browser.open("#/nowhere", "no such page");
    browser.open("#/topics/orders/records?key=nobody&partition=1", "No record matches");
    photograph("empty");
    browser.open("#/topics/gone", "Not found", "There is no topic 'gone'.");
    photograph("missing");
    browser.open("#/topics", "orders");

    assertThat(browser.complaints()).isNotEmpty().allMatch(line -> line.contains("404"));
  }
}
