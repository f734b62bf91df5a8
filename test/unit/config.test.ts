import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import manifest from '../../package.json';
import { parseClusterConfig } from '../../src/app/clusters/options';
import { catalogue } from '../../src/base/catalogue';
import { profilerProblems } from '../../src/profilers';
import { torque } from '../../src/schedulers/torque';

const doc = (name) => readFileSync(`${__dirname}/../../docs/${name}.md`, 'utf8');
const settings = manifest.contributes.configuration.properties;

describe("a cluster's settings", () => {
  it('need only a host', () => {
    const { name, idleSeconds, setup } = parseClusterConfig({ host: ' alpha ' });
    assert.deepEqual([name, idleSeconds, setup], ['alpha', 3600, []]);
  });

  it('split scheduler arguments as a shell would, and expand nothing', () => {
    const { request } = parseClusterConfig({ host: 'a', schedulerArgs: `--comment 'two words' -x $HOME*` });
    assert.deepEqual(request.extraArguments, ['--comment', 'two words', '-x', '$HOME*']);
  });

  it("win over a preset's", () => {
    assert.deepEqual(parseClusterConfig({ host: 'devcloud', features: ['gen9'] }).request.features, ['gen9']);
    const { request } = parseClusterConfig({ host: 'devcloud', schedulerArgs: '-l nodes=s001-n001:ppn=2' });
    assert.deepEqual(
      torque.launch('job', request).command.filter((word) => word.includes('nodes=')),
      ['nodes=s001-n001:ppn=2'],
    );
  });

  const mistakes = [
    [{}, 'host', /expected string/],
    [{ host: '-oProxyCommand=x' }, 'host', /one word/],
    [{ host: 'a', walltime: '1:30' }, 'walltime', /1h30m or 1m30s/],
    [{ host: 'a', nodes: 1.5 }, 'nodes', /whole number/],
    [{ host: 'a', presets: { Big: { gpus: -1 } } }, 'presets.Big.gpus', /0 or more/],
    [{ host: 'a', setup: 'module load x' }, 'setup', /expected array/],
    [{ host: 'a', schedulerArgs: '"open' }, 'schedulerArgs', /quote/],
    [{ host: 'a', stateDirectory: '$SCRATCH/x' }, 'stateDirectory', /starts with/],
    [{ host: 'a', partition: 'x' }, '', /partition/],
  ];
  for (const [entry, field, words] of mistakes) {
    it(`name the mistake in ${JSON.stringify(entry)}`, () => {
      const mistake = parseClusterConfig(entry);
      assert.equal(mistake.field, field);
      assert.match(mistake.detail, words);
    });
  }
});

describe('the manifest and the docs', () => {
  it('let no workspace set a host or a command', () => {
    const open = Object.keys(settings).filter((name) => settings[name].scope !== 'application');
    assert.deepEqual(open, ['remoteProfiler.pathMappings', 'remoteProfiler.vendoredCode']);
  });

  it('list exactly the problem codes of the catalogue', () => {
    assert.deepEqual(
      doc('troubleshooting')
        .match(/(?<=^\| `)[a-z-]+/gm)
        .sort(),
      Object.keys({ ...catalogue, ...profilerProblems }).sort(),
    );
  });
});
