import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

final class ProducerHandle implements Driver.Handle {
  private final KafkaProducer<String, String> producer;

  ProducerHandle(JsonNode request) throws IOException {
    String mode = request.get("mode").asText();
    var config =
        Connection.properties(
            request,
            Map.of(
                "enable.idempotence", !mode.equals("plain"),
                "compression.type", request.get("codec").asText(),
                "batch.size", request.get("batchBytes").asInt(),
                "linger.ms", request.get("lingerMs").asInt()));
    boolean transactional = mode.equals("transactional");
    if (transactional) config.put("transactional.id", request.get("transactionalId").asText());
    producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    if (transactional) producer.initTransactions();
  }

  @Override
  public Object call(String op, JsonNode request) throws InterruptedException {
    switch (op) {
      case "send" -> {
        return send(request.get("records"));
      }
      case "begin" -> producer.beginTransaction();
      case "commit" -> producer.commitTransaction();
      case "abort" -> producer.abortTransaction();
      case "close" -> producer.close(Duration.ZERO);
      default -> throw new UnsupportedOperationException(op);
    }
    return null;
  }

  private List<Object> send(JsonNode records) throws InterruptedException {
    List<Future<RecordMetadata>> pending = new ArrayList<>();
    for (JsonNode record : records) {
      try {
        pending.add(producer.send(toRecord(record)));
      } catch (RuntimeException error) {
        pending.add(CompletableFuture.failedFuture(error));
      }
    }
    List<Object> deliveries = new ArrayList<>();
    for (var future : pending) {
      try {
        deliveries.add(Map.of("offset", future.get().offset()));
      } catch (ExecutionException error) {
        deliveries.add(Map.of("error", Driver.describe(error.getCause())));
      }
    }
    return deliveries;
  }

  private static ProducerRecord<String, String> toRecord(JsonNode given) {
    var record =
        new ProducerRecord<>(
            given.get("topic").asText(),
            given.get("partition").asInt(),
            given.get("key").textValue(),
            given.get("value").textValue());
    for (JsonNode header : given.get("headers")) {
      record.headers().add(header.get(0).asText(), header.get(1).asText().getBytes(UTF_8));
    }
    return record;
  }
}
