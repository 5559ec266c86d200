package volley;

import java.net.URI;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.FileRelation;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;

/** Spark refuses to overwrite files that the same query reads, but it cannot see into a relation. */
final class Overwrite {
  private static final int FRAMES_TO_CALLER = 6;
  private static final String SAVERS = ".*\\.(SaveAsV1TableCommand|DataFrameWriter)"; // in Spark 4.1 and 4.0

  private Overwrite() {}

  /** Throws if the command that is being planned would delete files of the input before they are read. */
  static void refuse(SparkSession session, FileRelation input) {
    String id = session.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    QueryExecution query = id == null ? null : SQLExecution.getQueryExecution(Long.parseLong(id));
    if (query != null && query.analyzed() instanceof InsertIntoHadoopFsRelationCommand write
        && write.mode() == SaveMode.Overwrite && !write.dynamicPartitionOverwrite()
        && Stream.of(input.inputFiles()).anyMatch(file -> new Path(URI.create(file)).toString().startsWith(write.outputPath() + "/"))) {
      throw new IllegalArgumentException("volley: cannot overwrite " + write.outputPath() + ", from which the input is read");
    }
  }

  /**
   * Throws if saveAsTable is about to drop a table that holds files of the input. It first compares each relation
   * of the query with the table's relation or name, and that is all that a relation hears of it before the drop.
   */
  static void refuseDrop(SparkSession session, FileRelation input, Object compared) {
    if (!(compared instanceof FileRelation || compared instanceof TableIdentifier) || !StackWalker.getInstance().walk(frames ->
        frames.limit(FRAMES_TO_CALLER).anyMatch(frame -> frame.getClassName().matches(SAVERS)))) {
      return;
    }
    String[] files = compared instanceof FileRelation table ? table.inputFiles() : session.table((TableIdentifier) compared).inputFiles();
    if (!Collections.disjoint(new HashSet<>(List.of(files)), List.of(input.inputFiles()))) {
      throw new IllegalArgumentException("volley: cannot overwrite a table from which the input is read");
    }
  }
}
