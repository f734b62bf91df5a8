import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { commandLine, pathWord } from '../../src/base/shell';
import { frame, readTaggedLine } from '../../src/ssh/framing';

const sh = (input) =>
  spawnSync('/bin/sh', { input, encoding: 'utf8', env: { PATH: process.env.PATH, HOME: '/no/home' } });
const awkward = fc.string({ unit: fc.constantFrom(...`ab '"\\$\`!*?~#;&|<>(){}[]=%\n\r\té漢`) });

describe('remote scripts', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  const replyTo = ({ tag }, stdout) => {
    const pieces = stdout.split('\n').flatMap((line) => readTaggedLine(line) ?? []);
    return Buffer.concat(pieces.filter((piece) => piece.tag === tag).map(({ data }) => data)).toString();
  };

  it('carry any arguments, and come back without banners', () => {
    const property = fc.property(fc.array(awkward, { minLength: 1 }), awkward, (words, banner) => {
      const framed = frame(`printf '<%s>' ${commandLine(words)}; echo oops >&2; exit 3`);
      const { stdout } = sh(framed.input);
      assert.deepEqual(framed.unframe(replyTo(framed, banner + stdout + banner)), {
        status: 3,
        stdout: words.map((word) => `<${word}>`).join(''),
        stderr: 'oops',
      });
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('share one shell, with long replies at the same time and beside one that does not parse', () => {
    const scripts = ['seq 60000', 'if (', 'seq 70000'].map((script) => frame(script));
    const { stdout } = sh(scripts.map(({ input }) => input).join(''));
    const [first, broken, last] = scripts.map((framed) => framed.unframe(replyTo(framed, stdout)));
    const counted = (length) => Array.from({ length }, (_, index) => `${index + 1}\n`).join('');
    assert.ok(first.stdout === counted(60000) && last.stdout === counted(70000));
    assert.notEqual(broken.status, 0);
  });

  it('do not run at all when cut short', () => {
    const { input } = frame('echo one\necho two');
    assert.equal(sh(input.slice(0, input.indexOf('echo two'))).stdout, '');
  });

  it('expand ~ at the start of a path, and nothing else', () => {
    const words = ['~', '~/a b', '/x/~/$HOME'].map(pathWord).join(' ');
    assert.equal(sh(`printf '<%s>' ${words}`).stdout, '</no/home></no/home/a b></x/~/$HOME>');
  });
});
