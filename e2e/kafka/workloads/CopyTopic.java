import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;

/** A Kafka Streams application that copies a topic exactly once, by way of a repartition topic. */
public class CopyTopic {
  /** Takes the bootstrap address, the two topics and a state directory. */
  public static void main(String[] args) {
    var builder = new StreamsBuilder();
    builder.stream(args[1]).repartition().to(args[2]);
    var config =
        Map.of(
            "bootstrap.servers", args[0],
            "application.id", "copy-" + args[1],
            "state.dir", args[3],
            "processing.guarantee", "exactly_once_v2",
            "default.key.serde", Serdes.StringSerde.class,
            "default.value.serde", Serdes.StringSerde.class);
    new KafkaStreams(builder.build(), new StreamsConfig(config)).start();
  }
}
