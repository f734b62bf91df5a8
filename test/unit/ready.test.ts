import assert from 'node:assert/strict';
import { parseReady } from '../../src/webTools/ready';
import { webTool } from '../../src/webTools/web';

const TOKEN = '0123456789abcdef0123456789abcdef';
const summary = (text) => {
  const { port, isSecure, homePath, signInPath } = parseReady(text);
  return [port, isSecure, homePath, signInPath];
};

describe('a ready file', () => {
  const cases = {
    'Serving GUI at https://127.0.0.1:38881': [38881, true, '/', undefined],
    [`Serving GUI at https://127.0.0.1:42277?one-time-token=${TOKEN}`]: [42277, true, '/', `/?one-time-token=${TOKEN}`],
    'VTune Profiler GUI is accessible via https://127.0.0.1:33565/\r': [33565, true, '/', undefined],
    [`VTune Profiler GUI is accessible via \x1b[36mhttps://n1.example:40507/?one-time-token=${TOKEN}\x1b[39m`]: [
      40507,
      true,
      '/',
      `/?one-time-token=${TOKEN}`,
    ],
    'listening 127.0.0.1:8000 node\n\n': [8000, false, '/', undefined],
    'listening 127.0.0.1:8000 node\nServing on port 8000 (http://0.0.0.0:8000/) ...': [8000, false, '/', undefined],
    'listening 127.0.0.1:80 node\nsee http://docs:8080/?a=1 or http://h:80/lab\nhttp://h:80/lab?token=x': [
      80,
      false,
      '/lab',
      '/lab?token=x',
    ],
  };
  for (const [text, expected] of Object.entries(cases))
    it(JSON.stringify(text), () => assert.deepEqual(summary(text), expected));

  it('knows a server that listens only on IPv6', () =>
    assert.equal(parseReady('listening [::1]:8000 node').address, '::1'));

  it('gives nothing without a port', () => {
    for (const text of ['', 'Serving GUI at https://host/', 'https://host:99999/'])
      assert.equal(parseReady(text), undefined);
  });
});

describe('a web tool', () => {
  it('is named after its program, and never after a secret', () => {
    const commands = ['cd x && TOKEN=s3 /opt/bin/jupyter lab', 'exec ./serve.py --key s3', ''];
    assert.deepEqual(
      commands.map((command) => webTool(command).title),
      ['jupyter', 'serve.py', 'Web tool'],
    );
  });
});

describe("a web tool's title", () => {
  for (const [command, title] of [
    ['cd ~/a && jupyter lab --port $PORT', 'jupyter'],
    ['python3 -m http.server $PORT', 'http.server'],
    ['TOKEN=secret python3.11 -u ~/dash/app.py secret', 'app.py'],
    [`python3 -c 'serve("secret")'`, 'python3'],
  ]) {
    it(`is ${title}`, () => assert.equal(webTool(command).title, title));
  }
});
