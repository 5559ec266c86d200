package volley;

import java.io.Serializable;
import java.util.Map;

/** What the user asked for. Package wire, in Go, documents this record and {@link Plan}. */
record Job(String binary, Map<String, String> options, String schema, boolean caseSensitive) implements Serializable {}
