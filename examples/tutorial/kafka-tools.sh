# Apache Kafka's own command-line tools, run from the jars that `make kafka` has downloaded.
# Source this file in the root of the repository.
kafka_jars=$(ls -dt "$PWD"/.tools/kafka-4.* | head -n 1)

run_kafka_tool() {
  java -XX:TieredStopAtLevel=1 -Dorg.slf4j.simpleLogger.defaultLogLevel=error \
    -cp "$kafka_jars/*" "org.apache.kafka.tools.$1" "${@:2}"
}

kafka-topics() { run_kafka_tool TopicCommand "$@"; }
kafka-console-producer() { run_kafka_tool ConsoleProducer "$@"; }
kafka-console-consumer() { run_kafka_tool consumer.ConsoleConsumer "$@"; }
kafka-consumer-groups() { run_kafka_tool consumer.group.ConsumerGroupCommand "$@"; }
