package volley;

import static org.apache.spark.sql.functions.col;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.FileRelation;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.PrunedScan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/** The result of a job: it turns a {@link Plan} into stages. */
final class Relation extends BaseRelation implements PrunedScan, FileRelation {
  private static final StructType PARTIAL = StructType.fromDDL("key BINARY, total BINARY");
  private static final Plan.Feed PARTIALS = new Plan.Feed(1 << 16, 1 << 22, new int[0], new int[0], new int[][] {{0, 1}}, 0);
  private static final int SLOT_WAIT_SECONDS = 10;

  private final SparkSession session;
  private final Dataset<Row> input;
  private final Job job;
  private final Plan plan;
  private final StructField[] fields; // the input's, then the worker's

  Relation(SparkSession session, Dataset<Row> input, Job job, Plan plan) {
    this.session = session;
    this.input = input;
    this.job = job;
    this.plan = plan;
    StructType output = (StructType) DataType.fromJson(plan.output());
    fields = Stream.of(input.schema(), output).flatMap(s -> Stream.of(s.fields())).toArray(StructField[]::new);
  }

  @Override
  public SQLContext sqlContext() {
    return session.sqlContext();
  }

  @Override
  public StructType schema() {
    return new StructType(IntStream.of(plan.order()).mapToObj(i -> fields[i]).toArray(StructField[]::new));
  }

  @Override
  public boolean needConversion() {
    return false;
  }

  @Override
  public String[] inputFiles() {
    Tables.refresh(input);
    return input.select(col("*")).inputFiles(); // a new plan, since an old one remembers the partitions that it chose
  }

  @Override
  public boolean equals(Object other) {
    Overwrite.refuseDrop(session, this, other);
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }

  @Override
  public String toString() {
    return "volley " + job.binary() + " " + job.options();
  }

  @Override
  @SuppressWarnings("unchecked") // without conversion, Spark takes the rows to be InternalRows
  public RDD<Row> buildScan(String[] names) {
    Tables.refresh(input);
    Overwrite.refuse(session, this);
    StructType schema = schema();
    int[] required = Stream.of(names).mapToInt(name -> plan.order()[schema.fieldIndex(name)]).toArray();
    return (RDD<Row>) (RDD<?>) new Deferred(session.sparkContext(), () -> stages(required));
  }

  private RDD<InternalRow> stages(int[] required) {
    int width = input.schema().size();
    int[] wanted = IntStream.of(required).filter(i -> i >= width).map(i -> i - width).toArray();
    int[] kept = IntStream.of(required).filter(i -> i < width).toArray();
    Dataset<Row> needed = Scan.select(input, plan.feed(), kept);
    Scan scan = new Scan(plan.tasks() > 0 ? needed.repartition(plan.tasks()) : needed, input.schema());
    Stage first = new Stage(job, plan, "run", wanted, plan.feed(), scan.references());
    if (kept.length > 0) {
      first.passThrough(required, fields);
    }
    if (plan.barrier()) {
      int tasks = scan.rdd().getNumPartitions();
      awaitSlots(tasks);
      // A barrier stage cannot be read in part, as LIMIT would; a shuffle can.
      return shuffle(scan.rdd().barrier().mapPartitionsWithIndex(first, false, Deferred.ROW), Math.max(tasks, 1));
    }
    RDD<InternalRow> rows = scan.rdd().mapPartitionsWithIndex(first, false, Deferred.ROW);
    if (plan.fanIn() == 0) {
      return rows;
    }
    if (plan.keyed()) {
      var partials = session.internalCreateDataFrame(rows, PARTIAL, false);
      return merge("finish", wanted, partials.repartition(col("key")).sortWithinPartitions("key").queryExecution().toRdd());
    }
    while (rows.getNumPartitions() > plan.fanIn()) {
      rows = merge("combine", wanted, shuffle(rows, (rows.getNumPartitions() - 1) / plan.fanIn() + 1));
    }
    return merge("finish", wanted, shuffle(rows, 1));
  }

  @SuppressWarnings("unchecked")
  private RDD<InternalRow> merge(String step, int[] wanted, RDD<InternalRow> partials) {
    Stage stage = new Stage(job, plan, step, wanted, PARTIALS, Scan.references(PARTIAL, PARTIAL));
    return ((RDD<Object>) (RDD<?>) partials).mapPartitionsWithIndex(stage, false, Deferred.ROW);
  }

  /** Deals whole partitions out in turn, and keeps their order, so that a rerun gives the same bits. */
  private static RDD<InternalRow> shuffle(RDD<InternalRow> rows, int partitions) {
    return rows.toJavaRDD().mapToPair(row -> new Tuple2<>(TaskContext.getPartitionId(), row.copy()))
        .repartitionAndSortWithinPartitions(new HashPartitioner(partitions)).values().rdd();
  }

  /** Gives executors that are still starting a moment. Spark itself would wait ten minutes. */
  private void awaitSlots(int tasks) {
    SparkContext context = session.sparkContext();
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(SLOT_WAIT_SECONDS);
    for (int slots; (slots = context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile())) < tasks; ) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("volley: a team of " + tasks + " tasks must run at once, but the cluster has "
            + slots + " slots; set the option tasks to " + slots + " or fewer");
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
    }
  }
}
