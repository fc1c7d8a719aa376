import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.row_number;

import io.delta.tables.DeltaTable;
import java.nio.file.Path;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/**
 * Loads a topic into a Delta table that holds the newest record of each key, partitioned by month.
 *
 * <p>The arguments are BOOTSTRAP TOPIC FOLDER. Spark is slow to start, so one process runs a
 * command for each line of standard input. Lines of an answer begin with "= ", and "done" ends it.
 *
 * <pre>
 * range FROM TO   prints the records between two sets of offsets, each in Spark's JSON
 * ingest          runs a new query from the checkpoint, and prints each record that it merges
 * table           prints the rows of the table
 * </pre>
 */
public final class SparkJob {
  private final SparkSession spark;
  private final Map<String, String> source;
  private final String table;
  private final String checkpoint;

  private SparkJob(SparkSession spark, String bootstrap, String topic, Path folder) {
    this.spark = spark;
    this.source = Map.of("kafka.bootstrap.servers", bootstrap, "subscribe", topic);
    this.table = folder.resolve("table").toString();
    this.checkpoint = folder.resolve("checkpoint").toString();
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[2]);
    try (var spark = localSession(folder);
        var commands = new Scanner(System.in)) {
      var job = new SparkJob(spark, arguments[0], arguments[1], folder);
      while (commands.hasNextLine()) {
        String[] words = commands.nextLine().split(" ");
        switch (words[0]) {
          case "range" -> print(job.range(words[1], words[2]));
          case "ingest" -> job.ingest();
          case "table" -> print(spark.read().format("delta").load(job.table));
          default -> throw new IllegalArgumentException("There is no command " + words[0]);
        }
        System.out.println("done");
      }
    }
  }

  private static SparkSession localSession(Path folder) {
    return SparkSession.builder()
        .master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.log.level", "WARN")
        .config("spark.local.dir", folder.resolve("scratch").toString())
        .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        // With so few rows, planning and compiling are all the work there is.
        .config("spark.sql.shuffle.partitions", 1)
        .config("spark.databricks.delta.snapshotPartitions", 1)
        .config("spark.sql.adaptive.enabled", false)
        .config("spark.sql.codegen.wholeStage", false)
        .getOrCreate();
  }

  private Dataset<Row> range(String from, String to) {
    var reader = spark.read().format("kafka").options(source);
    return rows(reader.option("startingOffsets", from).option("endingOffsets", to).load());
  }

  private void ingest() throws TimeoutException, StreamingQueryException {
    var reader = spark.readStream().format("kafka").options(source);
    rows(reader.option("startingOffsets", "earliest").load())
        .writeStream()
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", checkpoint)
        .foreachBatch((VoidFunction2<Dataset<Row>, Long>) (batch, id) -> merge(batch))
        .start()
        .awaitTermination();
  }

  private void merge(Dataset<Row> batch) {
    print(batch);
    var newestFirst = Window.partitionBy("key").orderBy(col("offset").desc());
    var newest =
        batch.withColumn("rank", row_number().over(newestFirst)).where("rank = 1").drop("rank");
    DeltaTable.createIfNotExists(spark)
        .location(table)
        .addColumns(newest.schema())
        .partitionedBy("month")
        .execute()
        .as("stored")
        .merge(newest.as("new"), "stored.key = new.key")
        .whenMatched()
        .updateAll()
        .whenNotMatched()
        .insertAll()
        .execute();
  }

  private static Dataset<Row> rows(Dataset<Row> records) {
    return records.selectExpr(
        "string(key) AS key",
        "string(value) AS value",
        "topic",
        "partition",
        "offset",
        "date_format(timestamp, 'yyyy-MM') AS month");
  }

  private static void print(Dataset<Row> rows) {
    rows.collectAsList().forEach(row -> System.out.println("= " + row.mkString(" ")));
  }
}
