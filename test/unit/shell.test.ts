import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { commandLine, pathWord } from '../../src/base/shell';
import { frame } from '../../src/ssh/framing';

const sh = (input) =>
  spawnSync('/bin/sh', { input, encoding: 'utf8', env: { PATH: process.env.PATH, HOME: '/no/home' } });
const awkward = fc.string({ unit: fc.constantFrom(...`ab '"\\$\`!*?~#;&|<>(){}[]=%\n\r\té漢`) });

describe('remote scripts', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  for (const inLoginShell of [false, true]) {
    it(`carry any arguments, and come back without banners${inLoginShell ? ', in a login shell' : ''}`, () => {
      const property = fc.property(fc.array(awkward, { minLength: 1 }), awkward, (words, banner) => {
        const framed = frame(`printf '<%s>' ${commandLine(words)}; echo oops >&2; exit 3`, { inLoginShell });
        const { stdout } = sh(framed.input);
        assert.deepEqual(framed.unframe(banner + stdout + banner), {
          status: 3,
          stdout: words.map((word) => `<${word}>`).join(''),
          stderr: 'oops',
        });
      });
      fc.assert(property, { seed: 1, numRuns: 40 });
    });
  }

  it('do not run at all when cut short, and give no result', () => {
    const framed = frame('echo one\necho two');
    const { stdout } = sh(framed.input.slice(0, framed.input.indexOf('echo two')));
    assert.equal(stdout, '');
    assert.equal(framed.unframe(stdout), undefined);
  });

  it('expand ~ at the start of a path, and nothing else', () => {
    const words = ['~', '~/a b', '/x/~/$HOME'].map(pathWord).join(' ');
    assert.equal(sh(`printf '<%s>' ${words}`).stdout, '</no/home></no/home/a b></x/~/$HOME>');
  });
});
