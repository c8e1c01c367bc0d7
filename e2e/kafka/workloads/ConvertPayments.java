import java.math.BigDecimal;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.json.JsonConverter;

/** Prints what JsonConverter makes of each argument, which is "team amount paid_at booked_on". */
public class ConvertPayments {
  static final Schema PAYMENT =
      SchemaBuilder.struct()
          .name("payment")
          .field("id", Schema.STRING_SCHEMA)
          .field("team", Schema.STRING_SCHEMA)
          .field("amount", Decimal.schema(2))
          .field("currency", Schema.STRING_SCHEMA)
          .field("paid_at", Timestamp.SCHEMA)
          .field("booked_on", Date.SCHEMA)
          .field("email", Schema.OPTIONAL_STRING_SCHEMA)
          .build();

  public static void main(String[] args) {
    JsonConverter converter = new JsonConverter();
    converter.configure(Map.of(), false);
    for (String argument : args) {
      String[] words = argument.split(" ");
      Struct payment =
          new Struct(PAYMENT)
              .put("id", UUID.randomUUID().toString())
              .put("team", words[0])
              .put("amount", new BigDecimal(words[1]))
              .put("currency", "EUR")
              .put("paid_at", java.util.Date.from(Instant.parse(words[2])))
              .put("booked_on", java.util.Date.from(Instant.parse(words[3] + "T00:00:00Z")));
      System.out.println(new String(converter.fromConnectData("payments", PAYMENT, payment)));
    }
  }
}
