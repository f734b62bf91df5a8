#!/opt/lab/node
// A web tool that uses what a browser tab offers, and is as hard to inject into as can be: its pages
// are compressed, and have a strict policy both in a header and in a meta tag. It prints nothing.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { brotliCompressSync } from 'node:zlib';

const POLICY = "default-src 'none'; script-src 'nonce-own' 'strict-dynamic'; form-action 'self'";
const read = (name) => readFileSync(new URL(`pages/${name}`, import.meta.url), 'utf8');

createServer(async (request, response) => {
  const page = (html) =>
    response
      .writeHead(200, {
        'content-type': 'text/html; charset=utf-8',
        'content-encoding': 'br',
        'content-security-policy': `${POLICY}; frame-ancestors 'none'`,
        'set-cookie': ['fromServer=1; SameSite=Strict', 'hidden=1; HttpOnly'],
      })
      .end(brotliCompressSync(html.replace('$POLICY', POLICY)));
  const report = (words) => page(`<!doctype html><pre>${words}</pre><a href="/">Back</a>`);

  switch (request.url) {
    case '/':
      return page(read('index.html'));
    case '/app.js':
      return response.writeHead(200, { 'content-type': 'text/javascript' }).end(read('app.js'));
    case '/attachment':
      return response.writeHead(200, { 'content-disposition': 'attachment; filename=result.csv' }).end('a,b\n1,2\n');
    case '/plain.txt':
      return response.writeHead(200, { 'content-type': 'text/plain' }).end('plain text');
    case '/moved':
      return response.writeHead(302, { location: 'plain.txt' }).end();
    case '/upload':
      return report(await text(request));
    case '/cookies':
      return report(request.headers.cookie.split('; ').sort().join(' '));
    default:
      return report(`You are at ${request.url}`);
  }
}).listen(process.env.PORT, '127.0.0.1');
