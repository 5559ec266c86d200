package volley;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/** A private file that this process and the worker both map. The worker unlinks it. */
final class Shared {
  final Path path = Files.createTempFile("volley-", "");
  private final RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
  private ByteBuffer mapped = ByteBuffer.allocate(0);

  Shared() throws IOException {
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) finished -> close());
  }

  /** Returns at least the first size bytes. */
  ByteBuffer buffer(int size) {
    if (size > mapped.capacity()) {
      try {
        long room = Math.min(Math.max(2L * size, 1 << 20), Integer.MAX_VALUE);
        mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, room).order(ByteOrder.nativeOrder());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return mapped;
  }

  /** Frees the pages now; only a garbage collection ends the mapping. */
  void close() {
    try (file) {
      Files.deleteIfExists(path);
      if (file.getChannel().isOpen()) {
        file.setLength(0);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
