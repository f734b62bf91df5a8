// The stand-in's web server. These are assumptions, each the hard case: framing is forbidden, the
// cookie is Secure, HttpOnly and SameSite=Strict, Origin is checked, redirects are absolute, no
// referrer is sent, the first request for the token spends it, and a login forgets the page that was asked for.
import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { createRequire } from 'node:module';
import { hostname } from 'node:os';
import { basename } from 'node:path';
import { text } from 'node:stream/consumers';

// Importing it would take longer than all the rest of a start.
const { WebSocketServer } = createRequire(import.meta.url)('ws');

const TYPES = { html: 'text/html; charset=utf-8', js: 'text/javascript', css: 'text/css' };
const digest = (value) => createHash('sha256').update(value).digest('hex');

export function createGui({ key, cert, passphraseFile, flags }) {
  const passphraseHash = () => (existsSync(passphraseFile) ? readFileSync(passphraseFile, 'utf8') : '');
  const token = passphraseHash() ? undefined : randomBytes(16).toString('hex');
  const setupCookie = randomBytes(16).toString('hex');
  let isTokenSpent = false;

  const hasCookie = (request, value) => request.headers.cookie?.split('; ').includes(`session=${value}`);
  const isSignedIn = (request) => passphraseHash() && hasCookie(request, digest(passphraseHash()));
  const originOf = (request) => `https://${request.headers.host}`;
  const isResult = (path) => {
    const directory = decodeURIComponent(path).replace(/^\/ui/, flags['data-directory']);
    return path.startsWith('/ui/') && existsSync(`${directory}/${basename(directory)}.vtune`);
  };

  async function answer(request, response) {
    const { pathname, searchParams } = new URL(request.url, originOf(request));
    const refuse = (status, why) => response.writeHead(status).end(why);
    const send = (name) =>
      response
        .writeHead(200, { 'content-type': TYPES[name.split('.').pop()] })
        .end(readFileSync(new URL(`pages/${name}`, import.meta.url)));
    const redirect = (path, session) => {
      if (session) {
        const attributes = 'Path=/; Max-Age=31536000; Secure; HttpOnly; SameSite=Strict';
        response.setHeader('set-cookie', `session=${session}; ${attributes}`);
      }
      response.writeHead(302, { location: originOf(request) + path }).end();
    };
    const typedPassphrase = async () => new URLSearchParams(await text(request)).get('passphrase') ?? '';

    if (request.method === 'POST' && request.headers.origin !== originOf(request)) {
      return refuse(403, 'Wrong Origin');
    }
    switch (`${request.method} ${pathname}`) {
      case 'GET /style.css':
        return send('style.css');
      case 'GET /':
        if (!searchParams.has('one-time-token')) return redirect(isSignedIn(request) ? '/ui/' : '/login');
        if (isTokenSpent || searchParams.get('one-time-token') !== token) return refuse(403, 'Bad token');
        isTokenSpent = true;
        return redirect(`/set/passphrase?one-time-token=${token}`, setupCookie);
      case 'GET /set/passphrase':
        return hasCookie(request, setupCookie) ? send('set-passphrase.html') : refuse(403, 'Bad token');
      case 'POST /set/passphrase':
        if (!hasCookie(request, setupCookie)) return refuse(403, 'Bad token');
        writeFileSync(passphraseFile, digest(await typedPassphrase()));
        return redirect('/ui/', digest(passphraseHash()));
      case 'GET /login':
        return hasCookie(request, setupCookie) && !passphraseHash() ? redirect('/set/passphrase') : send('login.html');
      case 'POST /login':
        if (digest(await typedPassphrase()) !== passphraseHash()) return redirect('/login');
        return redirect('/ui/', digest(passphraseHash()));
    }

    if (!isSignedIn(request)) return redirect('/login');
    switch (`${request.method} ${pathname}`) {
      case 'GET /ui/':
        return send('ui.html');
      case 'GET /ui/app.js':
        return send('app.js');
      case 'GET /api/server':
        return response.end(JSON.stringify({ node: hostname(), flags }));
      case 'POST /api/collect':
        if (!flags['enable-server-profiling']) return refuse(403, 'Server profiling is off');
        return response.end(String(startCollector(`${flags['data-directory']}/r${Date.now()}`)));
      default:
        return isResult(pathname) ? send('ui.html') : refuse(404, 'Not found');
    }
  }

  // With no `ca`, Node.js would parse all of its root certificates.
  const server = createServer({ key, cert, ca: [] }, (request, response) => {
    response.setHeader('x-frame-options', 'SAMEORIGIN');
    response.setHeader('content-security-policy', "default-src 'self'; frame-ancestors 'self'");
    response.setHeader('referrer-policy', 'no-referrer');
    answer(request, response).catch(() => response.destroy());
  });

  const verifyClient = ({ req, origin }) => Boolean(isSignedIn(req)) && origin === originOf(req);
  new WebSocketServer({ server, path: '/ws', verifyClient }).on('connection', (socket) => {
    socket.on('error', () => socket.terminate());
    socket.send(`Hello from ${hostname()}`);
  });

  return { server, token };
}

/** A process with the name of VTune's collector, outside the server's process tree. */
function startCollector(result) {
  return spawn('/opt/lab/vtune/amplxe-runss', [result], { detached: true, stdio: 'ignore' }).pid;
}
