package volley;

import java.io.Serializable;

/** How the Go binary wants a {@link Job} to be run. */
record Plan(String refusal, Feed feed, String output, int[] order, int fanIn, boolean keyed, boolean barrier, int tasks,
    String device) implements Serializable {

  /** Which columns go into a block, and where. */
  record Feed(int rows, int bytes, int[] columns, int[] offsets, int[][] sections, int start) implements Serializable {}
}
