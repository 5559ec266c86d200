package volley;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/** Reads the input as ColumnarBatches if its plan ends in a columnar source, and else as InternalRows. */
final class Scan {
  private final RDD<?> rdd;
  private final BoundReference[] references;

  /** Keeps the columns that are fed to the worker or passed through. */
  static Dataset<Row> select(Dataset<Row> input, Plan.Feed feed, int[] kept) {
    String[] names = input.columns();
    return input.select(Stream.concat(Stream.of(feed.columns(), kept), Stream.of(feed.sections()))
        .flatMapToInt(IntStream::of).distinct().sorted()
        .mapToObj(i -> new Column("`" + names[i].replace("`", "``") + "`")).toArray(Column[]::new));
  }

  /** Finds each column of the whole in a part of it; one that is not there is null. */
  static BoundReference[] references(StructType whole, StructType part) {
    List<String> names = List.of(part.fieldNames());
    return Stream.of(whole.fields())
        .map((StructField f) -> names.contains(f.name()) ? new BoundReference(names.indexOf(f.name()), f.dataType(), true) : null)
        .toArray(BoundReference[]::new);
  }

  Scan(Dataset<Row> selected, StructType whole) {
    BoundReference[] inRows = references(whole, selected.schema());
    BoundReference[] inSource = inRows;
    SparkPlan plan = selected.queryExecution().executedPlan();
    for (; ; plan = plan.children().head()) {
      if (plan instanceof ProjectExec project && CollectionConverters.asJava(project.projectList()).stream().allMatch(e -> source(e) != null)) {
        inSource = Stream.of(inSource).map(r -> r == null ? null : below(project, r)).toArray(BoundReference[]::new);
      } else if (!(plan instanceof WholeStageCodegenExec || plan instanceof InputAdapter || plan instanceof ColumnarToRowExec)) {
        break;
      }
    }
    rdd = plan.supportsColumnar() ? plan.executeColumnar() : selected.queryExecution().toRdd();
    references = plan.supportsColumnar() ? inSource : inRows;
  }

  /** Returns the column that an expression only names or renames, or null. */
  private static Attribute source(Object expression) {
    return (expression instanceof Alias alias ? alias.child() : expression) instanceof Attribute column ? column : null;
  }

  private static BoundReference below(ProjectExec project, BoundReference above) {
    var ids = CollectionConverters.asJava(project.child().output()).stream().map(Attribute::exprId).toList();
    return new BoundReference(ids.indexOf(source(project.projectList().apply(above.ordinal())).exprId()), above.dataType(), true);
  }

  @SuppressWarnings("unchecked")
  RDD<Object> rdd() {
    return (RDD<Object>) rdd;
  }

  /** Where each column of the input lies in what the RDD holds. */
  BoundReference[] references() {
    return references;
  }
}
