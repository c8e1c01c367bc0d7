import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Turns a request's connection settings into client properties. */
final class Connection {
  static Map<String, Object> properties(JsonNode request, Map<String, Object> specific)
      throws IOException {
    Map<String, Object> config = new HashMap<>(specific);
    config.put("bootstrap.servers", request.get("bootstrap").asText());
    JsonNode tls = request.get("tls");
    JsonNode sasl = request.get("sasl");
    config.put(
        "security.protocol", (sasl == null ? "" : "SASL_") + (tls == null ? "PLAINTEXT" : "SSL"));
    if (tls != null) addTls(config, tls);
    if (sasl != null) addSasl(config, sasl);
    for (var entry : request.path("properties").properties()) {
      config.put(entry.getKey(), entry.getValue().asText());
    }
    return config;
  }

  private static void addTls(Map<String, Object> config, JsonNode tls) throws IOException {
    config.put("ssl.truststore.type", "PEM");
    config.put("ssl.truststore.location", tls.get("caFile").asText());
    if (!tls.has("certFile")) return;
    config.put("ssl.keystore.type", "PEM");
    config.put("ssl.keystore.certificate.chain", read(tls.get("certFile")));
    config.put("ssl.keystore.key", read(tls.get("keyFile")));
  }

  private static void addSasl(Map<String, Object> config, JsonNode sasl) {
    String mechanism = sasl.get("mechanism").asText();
    String login = "username=" + sasl.get("username") + " password=" + sasl.get("password");
    String module =
        switch (mechanism) {
          case "PLAIN" -> "plain.PlainLoginModule required " + login;
          // The built-in login makes its own unsigned token.
          case "OAUTHBEARER" ->
              "oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="
                  + sasl.get("username");
          default -> "scram.ScramLoginModule required " + login;
        };
    config.put("sasl.mechanism", mechanism);
    config.put("sasl.jaas.config", "org.apache.kafka.common.security." + module + ";");
  }

  private static String read(JsonNode path) throws IOException {
    return Files.readString(Path.of(path.asText()));
  }
}
