// The tools that agents get. The manifest, the MCP server's list and the docs' table are made from these.
import * as z from 'zod/mini';
import { parseDuration } from '../../base/duration';
import { readWith, schemaOf, wholeNumber, type Options } from '../../base/option';
import { collectOptions } from '../profiling/task';

export interface AgentTool {
  readonly title: string;
  /** For the model. */
  readonly help: string;
  readonly input: Options;
  /** Without it, the tool only reads. */
  readonly changesThings?: true;
}

/** An MCP client gives up on a call after a minute. */
const MOST_WAIT_SECONDS = 45;

const text = z.string().check(z.minLength(1));
const cluster = {
  schema: text,
  help: "The cluster's name. Leave it out where there is only one, or where a run's handle stands for the result.",
};
const resultNamed = (what: string) =>
  ({ schema: text, isRequired: true, help: `${what}: a run's handle, or a path from list_results.` }) as const;
const run = { schema: text, isRequired: true, help: 'The handle that run_task has returned.' } as const;

export const AGENT_TOOLS = {
  list_clusters: {
    title: 'List Clusters',
    help: "Lists the user's HPC clusters, and the node hours that agents may still reserve. It connects to nothing.",
    input: {},
  },
  list_tasks: {
    title: 'List Profiling Tasks',
    help: "Lists the workspace's saved profiling tasks, which run_task can run. Start here to measure where a program's time goes on a cluster.",
    input: {},
  },
  list_results: {
    title: 'List Results',
    help: "Lists a cluster's newest profiling results.",
    input: { cluster },
  },
  run_task: {
    title: 'Run a Profiling Task',
    help: "Runs a saved profiling task on a compute node: it sends the workspace's edits, builds, and profiles the program. It returns a handle at once, for get_run. A job that is held is used again, and the user is asked before a new one is reserved. Node hours are billed, so call stop_run when you are done measuring.",
    input: {
      task: { schema: text, isRequired: true, help: "The task's label." },
      repeat: { schema: collectOptions.repeat.schema, help: collectOptions.repeat.help },
      walltime: {
        schema: readWith(parseDuration),
        help: "The walltime if a job has to be reserved, such as 20m or 1h. Default: the cluster's, or else 30m.",
      },
    },
    changesThings: true,
  },
  get_run: {
    title: "Get a Run's State",
    help: "Waits a little for a run to end, and gives its state: queued, running, done, partial or failed. A run that is done comes with the verdict against its task's earlier run, and one that has failed with the cause and the compiler's errors.",
    input: {
      run,
      waitSeconds: {
        schema: wholeNumber.check(z.lte(MOST_WAIT_SECONDS, `expected at most ${MOST_WAIT_SECONDS}`)),
        default: 30,
        help: `How long to wait for its end, up to ${MOST_WAIT_SECONDS}.`,
      },
    },
  },
  read_report: {
    title: 'Read a Report',
    help: "Says where a result's time goes and why: findings, and the hottest lines, functions, MPI calls and GPU kernels. Lines have the paths and numbers of the workspace's files as they are now.",
    input: { result: resultNamed('The result'), cluster },
  },
  read_hot_lines: {
    title: "Read a File's Hot Lines",
    help: 'Lists the lines of one source file that take time in a result, the hottest first.',
    input: {
      result: resultNamed('The result'),
      file: { schema: text, isRequired: true, help: "The file's path: absolute, or from the workspace's folder." },
      cluster,
    },
  },
  compare_results: {
    title: 'Compare Results',
    help: 'Says whether a change has helped: faster, slower, same, unsure or incomparable, with what has changed beyond the noise. Where it is unsure, run the task again with a repeat of 5.',
    input: { before: resultNamed('The earlier result'), after: resultNamed('The later result'), cluster },
  },
  stop_run: {
    title: 'Stop a Run',
    help: 'Stops a run if it is still going, keeping what it has collected, and releases its job if an agent has reserved that and nobody else is using it. Call it with your last run when you are done measuring.',
    input: { run, keepJob: { schema: z.boolean(), help: 'Keep the job for the next run.' } },
    changesThings: true,
  },
} as const satisfies Record<string, AgentTool>;

export type AgentToolName = keyof typeof AGENT_TOOLS;

export const AGENT_TOOL_NAMES = Object.keys(AGENT_TOOLS) as AgentToolName[];

/** In VS Code, the tools of all extensions share one list. */
export const editorToolName = (name: AgentToolName): string => `remoteProfiler_${name}`;

export function inputSchemaOf({ input }: AgentTool): Record<string, unknown> {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(schemaOf(input), {
    io: 'input',
    override({ jsonSchema }) {
      const { markdownDescription, maximum } = jsonSchema;
      if (typeof markdownDescription === 'string') jsonSchema.description = markdownDescription;
      if (maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      delete jsonSchema.markdownDescription;
    },
  });
  return schema;
}
