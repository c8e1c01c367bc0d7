import io.kroxylicious.proxy.KafkaProxy;
import io.kroxylicious.proxy.config.ConfigParser;
import io.kroxylicious.proxy.internal.config.Features;

/** Runs Kroxylicious from its library, with the configuration given as the only argument. */
public class Kroxylicious {
  public static void main(String[] args) {
    var parser = new ConfigParser();
    var proxy = new KafkaProxy(parser, parser.parseConfiguration(args[0]), Features.defaultFeatures());
    proxy.startup();
    System.out.println("ready");
    proxy.block();
  }
}
