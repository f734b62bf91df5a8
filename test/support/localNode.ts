import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { awkwardLocale, findAwk } from './awks';
import { parseSummary, programsToCollect, programsToSummarise } from './programs';
import { PROFILER_FIXTURES, transcript } from './transcripts';
import { until } from './until';

const REPLAYED = ['perf', 'readelf', 'addr2line', 'ncu', 'nsys', 'vtune'];

/** A temporary directory that plays a compute node, on which `awk` is the given one and the tools are replayed. */
class LocalNode {
  root = fs.mkdtempSync(join(fs.realpathSync(tmpdir()), 'rp-node-'));
  project = join(this.root, 'my prøject');
  result = join(this.project, 'result');
  allocation = join(this.root, 'allocation');
  run = join(this.allocation, 'runs/collect.1');
  #replies = 0;

  constructor(awk) {
    fs.cpSync(join(PROFILER_FIXTURES, 'sources'), this.project, { recursive: true });
    for (const directory of [this.result, this.run, join(this.root, 'tmp')])
      fs.mkdirSync(directory, { recursive: true });
    this.write(join(this.root, 'replies/commands'), '');
    for (const tool of REPLAYED)
      this.write(join(this.root, 'bin', tool), fs.readFileSync(join(__dirname, 'replay.sh')));
    fs.symlinkSync(awk, join(this.root, 'bin/awk'));
    this.replay('perf/help', 'perf.data');
  }

  /** Here and below, a relative path starts at the result. */
  path = (file) => resolve(this.result, file);
  read = (file) => (fs.existsSync(this.path(file)) ? fs.readFileSync(this.path(file), 'utf8') : undefined);

  write(file, content) {
    fs.mkdirSync(dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), content, { mode: 0o755 });
  }

  reply({ command, stdout = '', stderr = '', status = 0 }) {
    const prefix = join(this.root, 'replies', String(++this.#replies));
    fs.appendFileSync(join(this.root, 'replies/commands'), `${command}\n`);
    for (const [part, text] of Object.entries({ stdout, stderr, status })) this.write(`${prefix}.${part}`, `${text}`);
  }

  /** The tools will say of `file` what they say in the transcript, or what `edit` makes of each of its entries. */
  replay(name, file, edit = (entry) => entry) {
    // The system's binaries are moved to where there are none, since this machine's may be others.
    const relocate = (text) =>
      text
        .replace(/(?<=[ (])\/usr\/(?=lib|bin)/g, `${this.root}/usr/`)
        .replaceAll(`/project/${basename(file)}`, this.path(file))
        .replaceAll('/project/', `${this.project}/`);
    for (const { command, stdout, stderr, status } of transcript(name).map(edit)) {
      this.reply({ command: relocate(command), stdout: relocate(stdout), stderr: relocate(stderr), status });
    }
  }

  /** The same, for a file that is there already. */
  place(name, file, edit?) {
    this.write(file, 'recorded');
    this.replay(name, file, edit);
  }

  placeBinary(name, edit?) {
    this.place(`perf/${name}.binary`, join(this.project, name), edit);
  }

  get env() {
    const { root, allocation, run } = this;
    const paths = { PATH: `${root}/bin:/usr/bin:/bin`, HOME: root, TMPDIR: `${root}/tmp` };
    return { ...paths, ...awkwardLocale(), RP_ALLOCATION: allocation, RP_RUN: run };
  }

  async #start({ files, script }, summaryDirectory) {
    for (const [name, text] of Object.entries(files)) this.write(join(this.run, name), text);
    const request = `exec >>"$RP_RUN/output" 2>&1\n${script}`;
    const shell = spawn('bash', ['--norc', '-c', request], { cwd: this.root, env: this.env, stdio: 'ignore' });
    const [exitCode] = await once(shell, 'exit');
    assert.equal(this.read(join(this.root, 'unknown')), undefined, 'A tool was asked what no transcript has');
    const summary = this.read(join(summaryDirectory, 'summary.tsv'));
    return {
      exitCode,
      summary: summary && parseSummary(summary),
      problem: this.read(join(this.run, 'problem'))?.replace(/\s*\nEND\n$/, ''),
      output: this.read(join(this.run, 'output')),
    };
  }

  async summarise(tool, summaryDirectory = this.result) {
    const outcome = await this.#start(programsToSummarise(tool, this.result, summaryDirectory), summaryDirectory);
    // An awk's warning would be shown to the user.
    assert.equal(outcome.output, '');
    assert.deepEqual(fs.readdirSync(this.env.TMPDIR), []);
    return outcome;
  }

  async collect(task) {
    const programs = programsToCollect({ tool: 'perf', cwd: this.project, ...task }, this.result);
    const outcome = await this.#start(programs, this.result);
    const [status, seconds, , cause] = this.read('status')?.split(/[ \n]/) ?? [];
    return { ...outcome, status, seconds, cause };
  }

  /** The ids of the processes that its run has started. */
  processes() {
    return fs.readdirSync('/proc').filter((pid) => {
      try {
        return /^\d+$/.test(pid) && fs.readFileSync(`/proc/${pid}/environ`).includes(`RP_RUN=${this.run}\0`);
      } catch {
        return false;
      }
    });
  }

  async remove() {
    await until('the run to be killed', () => {
      const left = this.processes();
      for (const pid of left) {
        try {
          process.kill(Number(pid), 'SIGKILL');
        } catch {
          // It has ended since.
        }
      }
      return left.length === 0;
    });
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}

/** Call it in a suite, which is skipped where it cannot run. What it returns makes nodes, which go with the suite. */
export function useLocalNodes(awkName) {
  const nodes = [];
  before(function () {
    // The programs need /proc, and GNU's utilities.
    if (process.platform !== 'linux' || !findAwk(awkName)) this.skip();
  });
  after(() => Promise.all(nodes.map((node) => node.remove())));
  return () => {
    nodes.push(new LocalNode(findAwk(awkName)));
    return nodes.at(-1);
  };
}
