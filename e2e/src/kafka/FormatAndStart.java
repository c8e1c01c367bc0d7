import java.util.ArrayList;
import java.util.List;

/** Formats a node's storage unless that is done, then runs the node: one JVM start, not two. */
public class FormatAndStart {
  /** Takes the node's properties file, then further arguments of `kafka-storage format`. */
  public static void main(String[] args) {
    var format = new ArrayList<>(List.of("format", "--ignore-formatted", "--config"));
    format.addAll(List.of(args));
    int status = kafka.tools.StorageTool.execute(format.toArray(String[]::new), System.out);
    if (status != 0) System.exit(status);
    kafka.Kafka.main(new String[] {args[0]});
  }
}
