import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;

/** Drives Kafka's Java client, by the protocol in ../protocol.ts. */
public class Driver {
  interface Handle {
    Object call(String op, JsonNode request) throws Exception;
  }

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final PrintStream OUT = new PrintStream(System.out, true, UTF_8);
  private static final Map<String, Handle> HANDLES = new ConcurrentHashMap<>();

  public static void main(String[] args) throws IOException {
    var threads = Executors.newCachedThreadPool();
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      JsonNode request = JSON.readTree(line);
      threads.execute(() -> answer(request));
    }
    System.exit(0);
  }

  private static void answer(JsonNode request) {
    var reply = JSON.createObjectNode().put("id", request.get("id").asInt());
    try {
      reply.set("result", JSON.valueToTree(perform(request)));
    } catch (Throwable error) {
      reply.put("error", describe(error));
    }
    OUT.println(reply);
  }

  private static Object perform(JsonNode request) throws Exception {
    String op = request.get("op").asText();
    String name = request.get("handle").asText();
    switch (op) {
      case "producer" -> HANDLES.put(name, new ProducerHandle(request));
      case "consumer" -> HANDLES.put(name, ConsumerHandles.open(request));
      case "reset" -> ConsumerHandles.reset(request);
      default -> {
        return HANDLES.get(name).call(op, request);
      }
    }
    return null;
  }

  static String describe(Throwable error) {
    String text = error.getClass().getSimpleName() + ": " + error.getMessage();
    return error.getCause() == null ? text : text + " <- " + describe(error.getCause());
  }
}
