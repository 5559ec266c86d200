package volley;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import scala.jdk.javaapi.CollectionConverters;

/** The data source "volley". It asks the user's Go binary what the options mean. */
public final class Source implements RelationProvider, DataSourceRegister {
  @Override
  public String shortName() {
    return "volley";
  }

  @Override
  public BaseRelation createRelation(SQLContext context, scala.collection.immutable.Map<String, String> given) {
    SparkSession session = (SparkSession) context.sparkSession();
    Map<String, String> options = new TreeMap<>();
    CollectionConverters.asJava(given).forEach((name, value) -> options.put(name.toLowerCase(Locale.ROOT), value));
    String table = options.remove("input");
    if (table == null) {
      throw new IllegalArgumentException("volley: the option input is missing; it names the table or view to read");
    }
    options.putIfAbsent("binary", session.conf().get("spark.volley.binary", null));
    String binary = options.remove("binary");
    if (binary == null || !binary.matches("[^/\\\\]+") || binary.matches("\\.\\.?")) {
      throw new IllegalArgumentException("volley: the option binary is " + (binary == null ? "missing" : "'" + binary + "'")
          + "; it must be the name of a Go program that was shipped with addFile or as an artifact, and not a path");
    }
    var input = session.table(table);
    Job job = new Job(binary, options, input.schema().json(), session.sessionState().conf().caseSensitiveAnalysis());

    // Only executors run the binary: this machine may have another CPU or system.
    Executable executable = Executable.named(binary);
    String answer = new JavaSparkContext(session.sparkContext()).parallelize(List.of(job), 1).map(j -> Worker.plan(executable, j)).first();
    Plan plan = Worker.parse(answer, Plan.class);
    if (plan.refusal() != null) {
      throw new IllegalArgumentException(plan.refusal());
    }
    return new Relation(session, input, job, plan);
  }
}
