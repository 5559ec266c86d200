package volley;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/**
 * The Go process of one task. Package wire, in Go, describes what they say to each other.
 * Its exceptions are Java's own, because the driver cannot load others from an artifact.
 */
final class Worker {
  record Message(int kind, int rows, int size, String text) {}

  private static final String PROTOCOL = "1";
  // Messages move to descriptors 3 and 4 before any Go runs, so that nothing printed can mix with them.
  private static final String START = "exec \"$0\" 3<&0 4>&1 </dev/null >&2";
  private static final int TAIL_CHARS = 1500;
  private static final ObjectMapper JSON = new ObjectMapper();

  final Shared input, output;
  private final TaskContext task = TaskContext.get();
  private final String name;
  private final Process process;
  private final DataOutputStream to;
  private final DataInputStream from;
  private final Thread logger;
  private volatile String tail = "";

  /** Returns the binary's {@link Plan} for a job. A refusal is an answer too, lest Spark try again. */
  static String plan(Executable binary, Job job) {
    try {
      return new Worker(binary, job, null, Map.of("step", "plan")).receive().text();
    } catch (IllegalArgumentException refusal) {
      return json(Map.of("refusal", refusal.getMessage()));
    }
  }

  Worker(Executable binary, Job job, String device, Map<String, Object> step) {
    name = binary.name();
    Map<String, Object> request = new HashMap<>(step);
    try {
      ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", START, binary.find());
      describeResources(builder.environment(), device, request);
      input = new Shared();
      output = new Shared();
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    to = new DataOutputStream(process.getOutputStream());
    from = new DataInputStream(process.getInputStream());
    logger = background(this::log);
    background(this::watch);
    task.addTaskCompletionListener((TaskCompletionListener) finished -> close());
    request.putAll(Map.of("job", job, "input", input.path.toString(), "output", output.path.toString()));
    send(0, 0, json(request));
  }

  private void describeResources(Map<String, String> environment, String device, Map<String, Object> request) {
    environment.put("VOLLEY_SPARK_PROTOCOL", PROTOCOL);
    environment.put("GOMAXPROCS", Integer.toString(task.cpus()));
    if (device != null) {
      environment.put("VOLLEY_DEVICE", device);
    }
    var gpus = task.resourcesJMap().get("gpu");
    if (gpus != null) {
      request.put("gpus", gpus.addresses());
      environment.putIfAbsent("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
      for (String variable : new String[] {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "ZE_AFFINITY_MASK"}) {
        environment.put(variable, String.join(",", gpus.addresses()));
      }
    }
    request.put("attempt", task.attemptNumber());
    if (task instanceof BarrierTaskContext) {
      request.put("host", SparkEnv.get().blockManager().blockManagerId().host());
    }
  }

  void send(int rows, int size, String text) {
    try {
      byte[] bytes = text.getBytes(UTF_8);
      to.writeByte('A');
      to.writeInt(rows);
      to.writeInt(size);
      to.writeInt(bytes.length);
      to.write(bytes);
      to.flush();
    } catch (IOException gone) {
      // The next receive finds the worker's last words, or how it ended.
    }
  }

  Message receive() {
    Message message;
    try {
      message = new Message(from.readByte(), from.readInt(), from.readInt(), new String(from.readNBytes(from.readInt()), UTF_8));
    } catch (IOException gone) {
      task.killTaskIfInterrupted();
      throw new IllegalStateException("volley: the binary '" + name + "' " + ending() + (tail.isEmpty() ? "" : "; it last printed:\n" + tail));
    }
    if (message.kind == 'F') {
      throw new IllegalArgumentException(message.text);
    }
    return message;
  }

  private String ending() {
    try {
      if (!process.waitFor(5, TimeUnit.SECONDS)) {
        return "stopped answering";
      }
      logger.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return "was interrupted";
    }
    int status = process.exitValue();
    return status > 128 ? "was killed by signal " + (status - 128)
        : "exited with status " + status + " before its work was done (its main must call spark.Main)";
  }

  /** Copies what the worker prints to the executor's log. */
  private void log() {
    byte[] bytes = new byte[8192];
    try (var printed = process.getErrorStream()) {
      for (int count; (count = printed.read(bytes)) > 0; ) {
        System.err.write(bytes, 0, count);
        String all = tail + new String(bytes, 0, count, UTF_8);
        tail = all.substring(Math.max(0, all.length() - TAIL_CHARS));
      }
    } catch (IOException closed) {
      // The worker was killed.
    }
  }

  /** Cancelling a task only sets a flag, which a thread that waits for a pipe cannot see. */
  private void watch() {
    try {
      while (!process.waitFor(100, TimeUnit.MILLISECONDS)) {
        if (task.isInterrupted()) {
          process.destroyForcibly();
        }
      }
    } catch (InterruptedException e) {
      process.destroyForcibly();
    }
  }

  void close() {
    process.toHandle().destroyForcibly(); // unlike the Process's own, this leaves the log to be read to its end
    input.close();
    output.close();
  }

  private static Thread background(Runnable body) {
    Thread thread = new Thread(body, "volley worker");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static String json(Object value) {
    return JSON.valueToTree(value).toString();
  }

  static <T> T parse(String json, Class<T> type) {
    try {
      return JSON.readValue(json, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
