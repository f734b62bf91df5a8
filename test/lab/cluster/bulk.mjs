#!/opt/lab/node
// A web server that prints nothing. GET /BYTES sends that many, and PUT counts what it is sent.
// It listens on $ADDRESS, and speaks TLS if $TLS_PEM names a key with its certificate.
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { Readable, pipeline } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';

const { ADDRESS = '127.0.0.1', PORT, TLS_PEM } = process.env;
const CHUNK = Buffer.alloc(65536, 'x');

function* chunks(size) {
  for (let left = size; left > 0; left -= CHUNK.length) yield CHUNK.subarray(0, left);
}

async function answer(request, response) {
  if (request.method !== 'PUT')
    return pipeline(Readable.from(chunks(Number(request.url.slice(1)))), response, () => {});
  // A slow start shows whether anything on the way buffers without limit.
  await delay(3000);
  let size = 0;
  for await (const chunk of request) size += chunk.length;
  response.end(String(size));
}

const pem = TLS_PEM && readFileSync(TLS_PEM);
(pem ? https.createServer({ key: pem, cert: pem }, answer) : http.createServer(answer)).listen(PORT, ADDRESS);
