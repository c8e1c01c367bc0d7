/** A cluster that demands TLS or SASL, and denies whatever no ACL allows. */
import kafkajs from 'kafkajs';
import type { Authority } from '../certificates.ts';
import type { ConnectionSettings, SaslMechanism } from '../clients/protocol.ts';
import type { Properties } from './broker-config.ts';
import { type KafkaCluster, type KafkaOptions, startKafka } from './cluster.ts';
import { freshTopic, withAdmin } from './topics.ts';

/** Beside these, PLAINTEXT stays open to a super user, for set-up and for checking. */
const LISTENERS = {
  SASL: 'SASL_PLAINTEXT',
  /** As SASL, with sessions that end after `SHORT_SESSION_MS`. */
  BRIEF: 'SASL_PLAINTEXT',
  SASLTLS: 'SASL_SSL',
  /** Demands a client certificate, whose common name is the user. */
  MTLS: 'SSL',
} as const;

export const SHORT_SESSION_MS = 3000;
export const MECHANISMS: SaslMechanism[] = [
  'PLAIN',
  'SCRAM-SHA-256',
  'SCRAM-SHA-512',
  'OAUTHBEARER',
];

const passwordOf = (user: string): string => `${user}-s3cret-pw`;

/** An unsigned JWT, which Kafka's default validator takes. */
function tokenOf(user: string): string {
  const parts = [{ alg: 'none' }, { sub: user, iat: 1_700_000_000, exp: 4_000_000_000 }];
  return parts
    .map((part) => `${Buffer.from(JSON.stringify(part)).toString('base64url')}.`)
    .join('');
}

export function loginOf(
  username: string,
  mechanism: SaslMechanism,
): NonNullable<ConnectionSettings['sasl']> {
  const secretOf = mechanism === 'OAUTHBEARER' ? tokenOf : passwordOf;
  return { mechanism, username, password: secretOf(username) };
}

function saslConfig(listener: string, users: string[]): Properties {
  const known = users.map((user) => `user_${user}="${passwordOf(user)}"`).join(' ');
  const modules = {
    plain: `plain.PlainLoginModule required ${known}`,
    'scram-sha-256': 'scram.ScramLoginModule required',
    'scram-sha-512': 'scram.ScramLoginModule required',
    oauthbearer:
      'oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker"',
  };
  return Object.fromEntries(
    Object.entries(modules).flatMap(([mechanism, module]) => {
      const prefix = `listener.name.${listener}.${mechanism}`;
      return [
        [`${prefix}.sasl.jaas.config`, `org.apache.kafka.common.security.${module};`],
        [`${prefix}.connections.max.reauth.ms`, listener === 'brief' ? SHORT_SESSION_MS : 0],
      ];
    }),
  );
}

export async function startSecuredKafka(
  authority: Authority,
  users: string[],
  options: KafkaOptions = {},
): Promise<KafkaCluster> {
  const { cert, key } = await authority.issue('broker');
  return startKafka({
    ...options,
    listeners: LISTENERS,
    formatArgs: users.flatMap((user) =>
      [256, 512].map(
        (n) => `--add-scram=SCRAM-SHA-${n}=[name=${user},password=${passwordOf(user)}]`,
      ),
    ),
    config: {
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': 'User:ANONYMOUS',
      'sasl.enabled.mechanisms': MECHANISMS.join(),
      ...saslConfig('sasl', users),
      ...saslConfig('brief', users),
      ...saslConfig('sasltls', users),
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.certificate.chain': cert,
      'ssl.keystore.key': key,
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.certificates': authority.cert,
      'listener.name.mtls.ssl.client.auth': 'required',
      'ssl.principal.mapping.rules': 'RULE:^CN=(.*)$/$1/',
      ...options.config,
    },
  });
}

export interface Grant {
  on: 'TOPIC' | 'GROUP' | 'CLUSTER' | 'TRANSACTIONAL_ID';
  /** A name, a prefix that ends in `*`, or `*` alone. Left out for the cluster. */
  name?: string;
  operations: (keyof typeof kafkajs.AclOperationTypes)[];
}

/** Resolves when every broker has the new ACLs. */
export async function allow(cluster: KafkaCluster, user: string, grants: Grant[]): Promise<void> {
  const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;
  const acl = grants.flatMap(({ on, name = 'kafka-cluster', operations }) => {
    const prefix = /^(.+)\*$/.exec(name)?.[1];
    return operations.map((operation) => ({
      principal: `User:${user}`,
      host: '*',
      resourceType: AclResourceTypes[on],
      resourceName: prefix ?? name,
      resourcePatternType: ResourcePatternTypes[prefix ? 'PREFIXED' : 'LITERAL'],
      operation: AclOperationTypes[operation],
      permissionType: AclPermissionTypes.ALLOW,
    }));
  });
  await withAdmin(cluster.bootstrap, (admin) => admin.createAcls({ acl }));
  // Brokers apply metadata in order, so one that has a later topic has the ACLs too.
  await freshTopic(cluster.bootstrap, 'barrier', {
    replicas: cluster.brokers.map(({ id }) => [id]),
  });
}
