import assert from 'node:assert/strict';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { commandLine } from '../../src/base/shell';
import { ANNOUNCEMENT } from '../../src/ssh/announcement';
import { startControlMaster } from '../support/agents';
import { assertProblem, never } from '../support/environment';
import { linesFrom, useLab } from '../support/lab';
import { newCluster } from '../support/sessions';
import { certifyHost, configureSshd, useShell } from '../support/sshd';
import { until } from '../support/until';

const awkward = fc.string({ unit: fc.constantFrom(...`ab01 '"\\$\`!*?~#;&|<>(){}[]=%^-\n\r\té漢🙂`) });
const anyText = fc.string({ unit: 'binary' }).filter((text) => !text.includes('\0'));
const anyWords = fc.array(fc.oneof(awkward, anyText), { minLength: 1, maxLength: 30, size: 'max' });
const bracketed = (words) => words.map((word) => `<${word}>`).join('');
const logIn = () => newCluster({ host: 'hpc' }).login.open(never);

describe('a real login shell that prints banners', () => {
  useLab();

  for (const shell of ['bash', 'zsh', 'tcsh', 'fish']) {
    it(`${shell} gives back any arguments and any data, byte for byte`, async () => {
      useShell(shell);
      const login = await logIn();
      assert.equal((await login.run('echo "$SHELL"')).stdout, `/usr/bin/${shell}\n`);

      const property = fc.asyncProperty(
        anyWords,
        fc.uint8Array({ maxLength: 20_000, size: 'max' }),
        async (words, data) => {
          const print = `printf '<%s>' ${commandLine(words)}`;
          const expected = bracketed(words);
          assert.deepEqual(await login.run(`${print}; ${print} >&2; exit 3`), {
            status: 3,
            stdout: expected,
            stderr: expected,
          });

          const { stream } = await login.openStream(
            `echo ${ANNOUNCEMENT}; ${print}; cat`,
            (stderr) => new Error(stderr),
            never,
          );
          assert.deepEqual(await buffer(stream.end(data)), Buffer.concat([Buffer.from(expected), data]));
        },
      );
      await fc.assert(property, { seed: 4, numRuns: 15 });
    });
  }

  for (const [client, arrange] of [
    ['the built-in client', () => undefined],
    ['OpenSSH', () => certifyHost('hpc-login')],
    ['your ControlMaster', () => startControlMaster('hpc')],
  ]) {
    it(`serves many commands at once through ${client} under MaxSessions 2, and says when none is left`, async () => {
      configureSshd('hpc-login', 'MaxSessions 2');
      await arrange();
      const login = await logIn();
      const hold = () => login.openStream(`echo ${ANNOUNCEMENT}; cat`, (stderr) => new Error(stderr), never);
      assert.equal(login.client, client);

      await hold();
      const numbers = [...Array(8).keys()];
      const results = await Promise.all(numbers.map((number) => login.run(`sleep 0.1; echo ${number}`)));
      assert.deepEqual(
        results.map(({ stdout }) => Number(stdout)),
        numbers,
      );

      await hold();
      await assertProblem(login.run('true'), 'sessions-exhausted', /^hpc allows no more sessions/);
    });

    it(`replaces a shell that was ended while idle, but never repeats a script, through ${client}`, async () => {
      await arrange();
      const login = await logIn();
      await login.run('true');
      const shellPid = async () => Number((await login.run('echo $$')).stdout);
      const kept = await shellPid();
      assert.equal(await shellPid(), kept);

      linesFrom('hpc-login', `kill -KILL ${kept}`);
      await until('the shell to close', () => !login.shell.isOpen);
      assert.notEqual(await shellPid(), kept);

      await assertProblem(login.run('echo once >>runs; kill -KILL 0'), 'connection-lost', /hpc/);
      assert.equal((await login.run('cat runs; rm runs')).stdout, 'once\n');
    });
  }
});
