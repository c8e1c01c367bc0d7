// `helm test`: asks Kafka for its API versions through the gateway. That needs no login.
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout } from 'node:timers/promises';
import tls from 'node:tls';

const { HOST: host, PORT: port, TLS, CLIENT_CA, SNI_DOMAIN } = process.env;
// Length, ApiVersions v0, correlation id 7, null client id.
const REQUEST = Buffer.from('0000000a' + '00120000' + '00000007' + 'ffff', 'hex');

async function probe() {
  const servername = SNI_DOMAIN ? `bootstrap.${SNI_DOMAIN}` : host;
  // The certificate is for the outside address, and nothing secret is sent.
  const socket = TLS
    ? tls.connect({ host, port, servername, rejectUnauthorized: false })
    : net.connect({ host, port });
  socket.setTimeout(5000, () => socket.destroy(new Error('no answer')));
  socket.on('end', () => socket.destroy(new Error('the gateway closed the connection')));
  if (CLIENT_CA) {
    await once(socket, 'secureConnect');
    return 'A proxy is ready. Kafka was not asked, since that needs a client certificate.';
  }
  socket.write(REQUEST);
  const [reply] = await once(socket, 'data');
  if (reply.readInt32BE(4) !== 7 || reply.readInt16BE(8) !== 0) throw new Error('a wrong answer');
  return `Kafka answered through ${host}:${port}.`;
}

for (let attempt = 0; attempt < 30; attempt++) {
  try {
    console.log(await probe());
    process.exit(0);
  } catch (error) {
    console.log(`${host}:${port}: ${error.message}`);
    await setTimeout(2000);
  }
}
console.log('Kafka did not answer. See whether the proxy pods are ready, and read their logs.');
process.exit(1);
