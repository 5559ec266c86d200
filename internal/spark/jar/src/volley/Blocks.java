package volley;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Iterator;

/** Cuts a partition into blocks, in the memory that the worker reads. Package wire gives the layout. */
final class Blocks {
  private enum Kind { BOOL, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE }

  private record Column(int ordinal, Kind kind, int offset) {}

  private final Iterator<Object> input;
  private final Plan.Feed feed;
  private final boolean keeps;
  private final Shared memory;
  private final Column[] columns;
  private final UnsafeProjection[] sections;

  private ColumnarBatch batch;
  private int taken; // of the batch's rows
  private int rows, size;
  private long keptBytes;
  private final List<InternalRow> kept = new ArrayList<>(); // unless the batch holds them
  private int nextKept;

  Blocks(Iterator<Object> input, Plan.Feed feed, BoundReference[] references, boolean keeps, Shared memory) {
    this.input = input;
    this.feed = feed;
    this.keeps = keeps;
    this.memory = memory;
    columns = IntStream.range(0, feed.columns().length).mapToObj(i -> {
      BoundReference r = references[feed.columns()[i]];
      return new Column(r.ordinal(), kind(r.dataType()), feed.offsets()[i]);
    }).toArray(Column[]::new);
    sections = Stream.of(feed.sections())
        .map(s -> UnsafeProjection.create(Deferred.seq(IntStream.of(s).<Expression>mapToObj(i -> references[i]).toList())))
        .toArray(UnsafeProjection[]::new);
  }

  private static Kind kind(DataType type) {
    return type.equals(DataTypes.BooleanType) ? Kind.BOOL
        : type.equals(DataTypes.FloatType) ? Kind.FLOAT
        : type.equals(DataTypes.DoubleType) ? Kind.DOUBLE
        : switch (type.defaultSize()) { case 1 -> Kind.BYTE; case 2 -> Kind.SHORT; case 4 -> Kind.INT; default -> Kind.LONG; };
  }

  /** Writes the next block, and returns its number of rows: 0 at the end. */
  int fill() {
    rows = 0;
    size = feed.start();
    keptBytes = 0;
    kept.clear();
    nextKept = batch == null ? 0 : taken;
    while (rows < feed.rows() && size - feed.start() + keptBytes < feed.bytes()) {
      if (batch != null && taken < batch.numRows()) {
        addFromBatch();
      } else if (keeps && batch != null && rows > 0 || !input.hasNext()) { // a source reuses its batch
        break;
      } else {
        take(input.next());
      }
    }
    return rows;
  }

  int size() {
    return size;
  }

  /** Returns the block's rows, one by one. */
  InternalRow nextKept() {
    return batch != null ? batch.getRow(nextKept++) : kept.get(nextKept++);
  }

  private void take(Object next) {
    if (next instanceof InternalRow row) {
      add(row);
      if (keeps) {
        kept.add(row.copy());
        keptBytes += row instanceof UnsafeRow unsafe ? unsafe.getSizeInBytes() : 0;
      }
    } else {
      batch = (ColumnarBatch) next;
      taken = nextKept = 0;
    }
  }

  private void addFromBatch() {
    int count = Math.min(batch.numRows() - taken, feed.rows() - rows);
    if (sections.length > 0 || Stream.of(columns).anyMatch(c -> batch.column(c.ordinal).hasNull())) {
      for (int i = 0; i < count && size - feed.start() < feed.bytes(); i++) {
        add(batch.getRow(taken++));
      }
      return;
    }
    for (Column c : columns) {
      ColumnVector v = batch.column(c.ordinal);
      ByteBuffer to = memory.buffer(size).slice(c.offset, feed.start() - c.offset).order(ByteOrder.nativeOrder());
      switch (c.kind) {
        case BOOL -> IntStream.range(0, count).forEach(i -> to.put(rows + i, (byte) (v.getBoolean(taken + i) ? 1 : 0)));
        case BYTE -> to.put(rows, v.getBytes(taken, count));
        case SHORT -> to.asShortBuffer().put(rows, v.getShorts(taken, count));
        case INT -> to.asIntBuffer().put(rows, v.getInts(taken, count));
        case LONG -> to.asLongBuffer().put(rows, v.getLongs(taken, count));
        case FLOAT -> to.asFloatBuffer().put(rows, v.getFloats(taken, count));
        case DOUBLE -> to.asDoubleBuffer().put(rows, v.getDoubles(taken, count));
      }
    }
    rows += count;
    taken += count;
  }

  private void add(InternalRow row) {
    ByteBuffer to = memory.buffer(size);
    for (Column c : columns) {
      if (row.isNullAt(c.ordinal)) {
        to.put(rows, (byte) 1);
        break;
      }
      switch (c.kind) {
        case BOOL -> to.put(c.offset + rows, (byte) (row.getBoolean(c.ordinal) ? 1 : 0));
        case BYTE -> to.put(c.offset + rows, row.getByte(c.ordinal));
        case SHORT -> to.putShort(c.offset + 2 * rows, row.getShort(c.ordinal));
        case INT -> to.putInt(c.offset + 4 * rows, row.getInt(c.ordinal));
        case LONG -> to.putLong(c.offset + 8 * rows, row.getLong(c.ordinal));
        case FLOAT -> to.putFloat(c.offset + 4 * rows, row.getFloat(c.ordinal));
        case DOUBLE -> to.putDouble(c.offset + 8 * rows, row.getDouble(c.ordinal));
      }
    }
    for (UnsafeProjection section : sections) {
      UnsafeRow part = section.apply(row); // it starts its byte array
      int length = part.getSizeInBytes();
      memory.buffer(Math.addExact(size + 4, length)).putInt(size, length).put(size + 4, (byte[]) part.getBaseObject(), 0, length);
      size += 4 + length;
    }
    rows++;
  }
}
