import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.Base64;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.utils.Utils;

/** Reads messages as JSON lines, and prints the bytes that Kafka's own classes make of each. */
public class Serialize {
  public static void main(String[] args) throws Exception {
    var json = new ObjectMapper();
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      byte[] bytes = Utils.toArray(serialize(json.readTree(line)));
      System.out.println(Base64.getEncoder().encodeToString(bytes));
    }
  }

  private static ByteBuffer serialize(JsonNode sample) throws Exception {
    String name = sample.get("name").asText();
    short version = sample.get("version").shortValue();
    var body =
        (Message)
            Class.forName("org.apache.kafka.common.message." + name + "DataJsonConverter")
                .getMethod("read", JsonNode.class, short.class)
                .invoke(null, sample.get("body"), version);
    for (JsonNode field : sample.get("unknownTags")) {
      body.unknownTaggedFields()
          .add(new RawTaggedField(field.get("tag").asInt(), field.get("data").binaryValue()));
    }

    var api = ApiMessageType.fromApiKey(sample.get("apiKey").shortValue());
    int correlationId = sample.get("correlationId").asInt();
    if (name.endsWith("Response")) {
      var header = new ResponseHeaderData().setCorrelationId(correlationId);
      return RequestUtils.serialize(header, api.responseHeaderVersion(version), body, version);
    }
    var header =
        new RequestHeaderData()
            .setRequestApiKey(api.apiKey())
            .setRequestApiVersion(version)
            .setCorrelationId(correlationId)
            .setClientId("java");
    return RequestUtils.serialize(header, api.requestHeaderVersion(version), body, version);
  }
}
