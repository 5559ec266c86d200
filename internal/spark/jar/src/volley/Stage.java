package volley;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.Platform;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction2;

/** Runs one worker over each partition. */
final class Stage extends AbstractFunction2<Object, Iterator<Object>, Iterator<InternalRow>> implements Serializable {
  private final Executable binary;
  private final Job job;
  private final Plan plan;
  private final String step;
  private final int[] wanted;
  private final Plan.Feed feed;
  private final BoundReference[] references;
  private final List<Expression> result = new ArrayList<>(); // over the worker's row and the input's, joined

  Stage(Job job, Plan plan, String step, int[] wanted, Plan.Feed feed, BoundReference[] references) {
    binary = Executable.named(job.binary());
    this.job = job;
    this.plan = plan;
    this.step = step;
    this.wanted = wanted;
    this.feed = feed;
    this.references = references;
  }

  /** Has each row of the worker joined with the row that it was made from. */
  void passThrough(int[] required, StructField[] fields) {
    int made = 0;
    for (int i : required) {
      int ordinal = i < references.length ? wanted.length + references[i].ordinal() : made++;
      result.add(new BoundReference(ordinal, fields[i].dataType(), true));
    }
  }

  @Override
  public Iterator<InternalRow> apply(Object partition, Iterator<Object> input) {
    Worker worker = new Worker(binary, job, plan.device(), Map.of("step", step, "partition", partition, "wanted", wanted));
    return new Rows(worker, new Blocks(input, feed, references, !result.isEmpty(), worker.input));
  }

  /** Serves the worker's requests until it has rows to give. */
  private final class Rows extends AbstractIterator<InternalRow> {
    private final Worker worker;
    private final Blocks blocks;
    private final UnsafeRow row = new UnsafeRow(plan.fanIn() > 0 && !step.equals("finish") ? 2 : wanted.length);
    private final JoinedRow joined = new JoinedRow();
    private final UnsafeProjection projection = result.isEmpty() ? null : UnsafeProjection.create(Deferred.seq(result));
    private byte[] bytes = new byte[0];
    private long position;
    private int left;
    private boolean done;

    Rows(Worker worker, Blocks blocks) {
      this.worker = worker;
      this.blocks = blocks;
    }

    @Override
    public boolean hasNext() {
      while (left == 0 && !done) {
        serve(worker.receive());
      }
      return left > 0;
    }

    private void serve(Worker.Message message) {
      switch (message.kind()) {
        case 'N' -> worker.send(blocks.fill(), blocks.size(), "");
        case 'S' -> worker.send(0, 0, "");
        case 'G' -> worker.send(0, 0, Worker.json(((BarrierTaskContext) TaskContext.get()).allGather(message.text())));
        case 'R' -> {
          if (bytes.length < message.size()) {
            bytes = new byte[message.size()];
          }
          worker.output.buffer(message.size()).get(0, bytes, 0, message.size());
          position = Platform.BYTE_ARRAY_OFFSET;
          left = message.rows();
        }
        default -> {
          done = true;
          worker.close();
        }
      }
    }

    @Override
    public InternalRow next() {
      if (left == 0 && !hasNext()) {
        throw new NoSuchElementException();
      }
      int size = Platform.getInt(bytes, position);
      row.pointTo(bytes, position + 4, size);
      position += 4 + size;
      left--;
      return projection == null ? row : projection.apply(joined.apply(row, blocks.nextKept()));
    }
  }
}
