package volley;

import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.Dependency;
import org.apache.spark.OneToOneDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/**
 * An RDD that is built when a job first needs it. Building runs the input's shuffles, and Spark
 * asks for a scan each time that it plans or explains a query.
 */
final class Deferred extends RDD<InternalRow> {
  static final ClassTag<InternalRow> ROW = ClassTag.apply(InternalRow.class);

  private final transient Supplier<RDD<InternalRow>> build;

  Deferred(SparkContext context, Supplier<RDD<InternalRow>> build) {
    super(context, seq(List.of()), ROW);
    this.build = build;
  }

  static <T> Seq<T> seq(List<T> list) {
    return CollectionConverters.asScala(list).toSeq();
  }

  @Override
  public Seq<Dependency<?>> getDependencies() {
    return seq(List.of(new OneToOneDependency<>(build.get())));
  }

  @Override
  public Partition[] getPartitions() {
    return firstParent(ROW).partitions();
  }

  @Override
  public Iterator<InternalRow> compute(Partition partition, TaskContext context) {
    return firstParent(ROW).iterator(partition, context);
  }
}
