package volley;

import java.net.URI;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.FileRelation;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;

/** Spark refuses to overwrite files that the same query reads, but it cannot see into a relation. */
final class Overwrite {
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
}
