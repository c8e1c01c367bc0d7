import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;

final class ConsumerHandles {
  private static final Duration WAIT = Duration.ofMillis(200);
  private static final StringDeserializer TEXT = new StringDeserializer();

  record Consumed(
      String topic,
      int partition,
      long offset,
      String key,
      String value,
      List<List<String>> headers) {}

  static Driver.Handle open(JsonNode request) throws Exception {
    List<String> topics = new ArrayList<>();
    request.get("topics").forEach(topic -> topics.add(topic.asText()));
    boolean share = request.get("protocol").asText().equals("share");
    return share ? shareMember(request, topics) : groupMember(request, topics);
  }

  private static Driver.Handle groupMember(JsonNode settings, List<String> topics)
      throws IOException {
    Map<String, Object> config = new HashMap<>();
    config.put("group.id", settings.get("group").asText());
    config.put("group.protocol", settings.get("protocol").asText());
    if (!settings.path("fromLatest").asBoolean()) config.put("auto.offset.reset", "earliest");
    if (!settings.path("defaults").asBoolean()) {
      config.putAll(common(settings));
      config.put("isolation.level", isolation(settings));
      config.put("enable.auto.commit", false);
      // One at a time, so that the client's position is that of the last record handed over.
      config.put("max.poll.records", 1);
    }
    var consumer = new KafkaConsumer<>(Connection.properties(settings, config), TEXT, TEXT);
    takePartitions(consumer, settings, topics);

    return (op, request) -> {
      List<Consumed> records = new ArrayList<>();
      switch (op) {
        case "poll" -> {
          while (records.size() < request.get("max").asInt()) {
            var polled = consumer.poll(records.isEmpty() ? WAIT : Duration.ZERO);
            if (polled.isEmpty()) break;
            polled.forEach(record -> records.add(convert(record)));
          }
        }
        case "seek" -> consumer.seek(partition(request), request.get("offset").asLong());
        case "store" -> consumer.commitSync(offsets(request.get("offsets")));
        case "close" -> consumer.close();
        default -> throw new UnsupportedOperationException(op);
      }
      return records;
    };
  }

  private static void takePartitions(
      KafkaConsumer<String, String> consumer, JsonNode settings, List<String> topics) {
    var starts = offsets(settings.path("startAt"));
    var listener =
        new ConsumerRebalanceListener() {
          @Override
          public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            if (settings.path("paused").asBoolean()) consumer.pause(partitions);
            for (var partition : partitions) {
              if (starts.containsKey(partition)) consumer.seek(partition, starts.remove(partition));
            }
          }

          @Override
          public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}
        };
    if (!settings.has("assigned")) {
      consumer.subscribe(topics, listener);
      return;
    }
    List<TopicPartition> partitions = new ArrayList<>();
    for (String topic : topics) {
      settings.get("assigned").forEach(n -> partitions.add(new TopicPartition(topic, n.asInt())));
    }
    consumer.assign(partitions);
    listener.onPartitionsAssigned(partitions);
  }

  static void reset(JsonNode request) throws Exception {
    try (Admin admin = Admin.create(Connection.properties(request, Map.of()))) {
      String group = request.get("group").asText();
      admin.alterConsumerGroupOffsets(group, offsets(request.get("offsets"))).all().get();
    }
  }

  private static Driver.Handle shareMember(JsonNode settings, List<String> topics)
      throws Exception {
    // Where a share group starts, and what it may read, are settings of the group.
    try (Admin admin = Admin.create(Connection.properties(settings, Map.of()))) {
      var group = new ConfigResource(ConfigResource.Type.GROUP, settings.get("group").asText());
      var changes =
          Set.of(
              set("share.auto.offset.reset", "earliest"),
              set("share.isolation.level", isolation(settings)));
      admin.incrementalAlterConfigs(Map.of(group, changes)).all().get();
    }
    var config = Connection.properties(settings, common(settings));
    var consumer = new KafkaShareConsumer<>(config, TEXT, TEXT);
    consumer.subscribe(topics);

    return (op, request) -> {
      List<Consumed> records = new ArrayList<>();
      switch (op) {
        case "poll" -> consumer.poll(WAIT).forEach(record -> records.add(convert(record)));
        case "store" -> {
          for (var failure : consumer.commitSync().values()) {
            if (failure.isPresent()) throw failure.get();
          }
        }
        case "close" -> consumer.close();
        default -> throw new UnsupportedOperationException(op);
      }
      return records;
    };
  }

  private static Map<String, Object> common(JsonNode settings) {
    return new HashMap<>(
        Map.of(
            "group.id", settings.get("group").asText(),
            "max.partition.fetch.bytes", settings.get("fetchBytes").asInt(),
            "fetch.max.wait.ms", 200));
  }

  private static String isolation(JsonNode settings) {
    return settings.get("readCommitted").asBoolean() ? "read_committed" : "read_uncommitted";
  }

  private static AlterConfigOp set(String name, String value) {
    return new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
  }

  private static TopicPartition partition(JsonNode position) {
    return new TopicPartition(position.get("topic").asText(), position.get("partition").asInt());
  }

  private static Map<TopicPartition, OffsetAndMetadata> offsets(JsonNode positions) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (JsonNode at : positions) {
      offsets.put(partition(at), new OffsetAndMetadata(at.get("offset").asLong()));
    }
    return offsets;
  }

  private static Consumed convert(ConsumerRecord<String, String> record) {
    List<List<String>> headers = new ArrayList<>();
    record.headers().forEach(h -> headers.add(List.of(h.key(), new String(h.value(), UTF_8))));
    return new Consumed(
        record.topic(), record.partition(), record.offset(), record.key(), record.value(), headers);
  }
}
