package volley;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.JobArtifactSet;
import org.apache.spark.SparkFiles;

/** Finds a shipped binary, and makes sure that this machine can run it. */
record Executable(String name, String session) implements Serializable {
  private static final Map<Integer, String> ELF = Map.of(3, "386", 21, "ppc64le", 22, "s390x", 40, "arm", 62, "amd64", 183, "arm64", 243, "riscv64");
  private static final Map<Integer, String> MACH_O = Map.of(0x1000007, "amd64", 0x100000c, "arm64");

  /** Notes, on the driver, the session in whose name jobs now run: executors keep its files in a folder of that name. */
  static Executable named(String name) {
    var state = JobArtifactSet.getCurrentJobArtifactState();
    return new Executable(name, state.isDefined() ? state.get().uuid() : "");
  }

  String find() throws IOException {
    File own = new File(SparkFiles.getRootDirectory(), session + "/" + name);
    File file = own.isFile() ? own : new File(SparkFiles.getRootDirectory(), name);
    if (!file.isFile()) {
      throw new IllegalArgumentException("volley: no binary named '" + name + "' was shipped; add it with addFile, --files or as an artifact");
    }
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).replaceAll("mac.*", "darwin");
    String cpu = System.getProperty("os.arch").replace("x86_64", "amd64").replace("aarch64", "arm64");
    String built = platform(file);
    if (!built.equals(system + "/" + cpu)) {
      throw new IllegalArgumentException("volley: the binary '" + name + "' is for " + built + ", but this executor is " + system + "/" + cpu
          + "; build it with CGO_ENABLED=0 GOOS=" + system + " GOARCH=" + cpu + " (a Go driver ships the file in VOLLEY_SPARK_WORKER)");
    }
    return file.getAbsolutePath();
  }

  private static String platform(File file) throws IOException {
    try (var in = new FileInputStream(file)) {
      ByteBuffer head = ByteBuffer.wrap(Arrays.copyOf(in.readNBytes(20), 20)).order(ByteOrder.LITTLE_ENDIAN);
      return switch (head.getInt(0)) {
        case 0x464c457f -> "linux/" + ELF.getOrDefault((int) head.getShort(18), "an unknown CPU");
        case 0xfeedfacf -> "darwin/" + MACH_O.getOrDefault(head.getInt(4), "an unknown CPU");
        default -> head.getShort(0) == 0x5a4d ? "windows" : "no known system";
      };
    }
  }
}
