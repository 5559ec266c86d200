package volley;

import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.jdk.javaapi.CollectionConverters;

/** After a write or REFRESH TABLE, Spark makes a new list of a table's files. The input still holds the old one. */
final class Tables {
  private Tables() {}

  /** Lists again the files of each table under the input, if the catalog has done so. */
  static void refresh(Dataset<Row> input) {
    relations(input).filter(held -> held.catalogTable().isDefined()).forEach(held -> {
      Dataset<Row> table = input.sparkSession().table(held.catalogTable().get().identifier().quotedString());
      if (relations(table).noneMatch(current -> current.relation() == held.relation())) {
        held.refresh();
      }
    });
  }

  private static Stream<LogicalRelation> relations(Dataset<Row> dataset) {
    LogicalPlan plan = dataset.queryExecution().analyzed();
    return Stream.concat(Stream.of(plan), CollectionConverters.asJava(plan.subqueriesAll()).stream())
        .flatMap(part -> CollectionConverters.asJava(part.collectLeaves()).stream())
        .filter(LogicalRelation.class::isInstance).map(LogicalRelation.class::cast);
  }
}
