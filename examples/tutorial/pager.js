// Stands in for Slack or PagerDuty: prints each alert that Alertmanager sends, with its receiver.
// Usage: node pager.js PORT
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

async function printAlerts(request, response) {
  try {
    const { receiver, alerts } = await json(request);
    for (const alert of alerts) console.log(`to ${receiver}: ${alert.annotations.summary}`);
  } catch {
    response.statusCode = 400;
  }
  response.end();
}

const server = createServer((request, response) => void printAlerts(request, response));
server.listen(Number(process.argv[2]), '127.0.0.1');
