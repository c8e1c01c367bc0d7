import type { Consumer, ConsumerConfig, Kafka, Message, Producer, ProducerConfig } from 'kafkajs';
import { DEFAULT_TOPIC_PREFIX, reportTopic } from '../format.ts';
import { Recorder } from '../recorder.ts';
import { encodeReport, ReportSequencer } from '../sequencer.ts';
import { reportingConsumer } from './consumer.ts';
import { defaultPartitioner } from './partitioner.ts';
import { reportingProducer } from './producer.ts';

const REPORTS_PER_REQUEST = 500;

export interface ReporterOptions {
  /** The kafkajs instance that makes the application's clients, and the producer of the reports. */
  kafka: Kafka;
  /** The name of the application, as findings show it. */
  client: string;
  /** The host that reports name. It is the machine's host name by default. */
  host?: string;
  /** The zone or data centre. */
  facility?: string;
  /** The topic prefix that the auditor was given. It is `kafka-gatekeeper` by default. */
  topicPrefix?: string;
  /** How often to report, in milliseconds. It is 5,000 by default. */
  intervalMs?: number;
  /**
   * Called when sending reports fails. They are sent again later. By default the error goes to the
   * kafkajs logger.
   */
  onError?: (error: Error) => void;
}

/** Makes kafkajs clients that report to the audit. Reporting never delays or fails their work. */
export class AuditReporter {
  readonly #options: ReporterOptions;
  readonly #recorder = new Recorder();
  readonly #sequencer: ReportSequencer;
  readonly #sender: Producer;
  readonly #timer: ReturnType<typeof setInterval>;
  #unsent: Message[] = [];
  #sending: Promise<void> | undefined;

  constructor(options: ReporterOptions) {
    const { kafka, host, facility, intervalMs = 5000 } = options;
    const { onError = ({ message }) => kafka.logger().warn(`audit reports wait: ${message}`) } =
      options;
    this.#options = options;
    this.#sequencer = new ReportSequencer({ host, facility });
    this.#sender = kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: defaultPartitioner,
    });
    this.#timer = setInterval(() => {
      if (!this.#sending) this.flush().catch(onError);
    }, intervalMs).unref();
  }

  /** As `kafka.producer`. It reports each record that a broker has acknowledged. */
  producer(config: ProducerConfig = {}): Producer {
    return reportingProducer(this.#options.kafka, config, this.#options.client, this.#recorder);
  }

  /** As `kafka.consumer`. It reports each record once its handler has finished with it. */
  consumer(config: ConsumerConfig): Consumer {
    return reportingConsumer(this.#options.kafka, config, this.#options.client, this.#recorder);
  }

  /**
   * Sends what has been recorded so far. Reports that cannot be sent are kept for the next call.
   */
  async flush(): Promise<void> {
    while (this.#sending) await this.#sending.catch(() => {});
    this.#sending = this.#send().finally(() => (this.#sending = undefined));
    return this.#sending;
  }

  /**
   * Sends the last reports and disconnects. Call it after the application's clients have stopped.
   */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    try {
      await this.flush();
    } finally {
      await this.#sender.disconnect();
    }
  }

  async #send(): Promise<void> {
    // Reports left from a failed send go first. Until they are sent, new intervals stay in the
    // recorder, whose memory is bounded.
    await this.#sendUnsent();
    // An application's sequence numbers only have to rise, so one count serves all report
    // partitions.
    const { observations } = this.#recorder.drain();
    this.#unsent = observations.map((fact) => encodeReport(this.#sequencer.stamp(fact, 0)));
    await this.#sendUnsent();
  }

  async #sendUnsent(): Promise<void> {
    const topic = reportTopic(this.#options.topicPrefix ?? DEFAULT_TOPIC_PREFIX).name;
    while (this.#unsent.length > 0) {
      await this.#sender.connect();
      await this.#sender.send({ topic, messages: this.#unsent.slice(0, REPORTS_PER_REQUEST) });
      this.#unsent = this.#unsent.slice(REPORTS_PER_REQUEST);
    }
  }
}
