import type { Explanation, Said } from '../base/catalogue/explanation';
import type { DirectorySetting } from '../base/catalogue/job';
import type { Computer } from '../base/computer';
import type { Options, Values } from '../base/option';
import type { Problem } from '../base/problem';
import type { Synced } from '../profile/result';
import type { Variation } from '../profile/series';
import type { Summary } from '../profile/summary';
import type { GuiTool } from '../webTools/guiTool';

/** What to start, and where. The lines are shell, and come from the user. */
export interface LaunchSpec {
  /** With the mark where the tool goes, if not at its start. */
  readonly command: string;
  readonly cwd: string;
  readonly build?: string | undefined;
  readonly before?: string | undefined;
  /** Left out, every rank is profiled. */
  readonly ranks?: readonly number[] | undefined;
  readonly toolArgs?: readonly string[] | undefined;
}

/** What to profile, and how. */
export interface ProfileSpec extends LaunchSpec {
  readonly tool: string;
  readonly after?: string | undefined;
  readonly repeat?: number | undefined;
  readonly vary?: Variation | undefined;
  /** Set once a folder has been sent to `cwd` for this run. */
  readonly synced?: Synced | undefined;
  /** The patterns that the sync has left out. */
  readonly exclude?: readonly string[] | undefined;
  /** The tool's own options, as the user has written them. */
  readonly options?: Readonly<Record<string, unknown>>;
}

/** What a run's programs need of the cluster. */
export interface Site {
  /** Shell that defines `publish`, `refresh`, `can_run_in` and `probe_scratch`. */
  readonly helpers: string;
  /** Shell that runs the user's set-up lines. */
  readonly setup: string;
  /** The scheduler's bash that runs before the user's command, and its command that prints the job's joules. */
  readonly prepare: string;
  readonly energyQuery: string;
  /** The processes of a collection that was started in a tool's GUI or by hand, which a run waits for. */
  readonly samplers: readonly string[];
}

/** The files for a run's directory, and the line that starts them. */
export interface Programs {
  readonly files: Readonly<Record<string, string>>;
  readonly script: string;
}

/** What is known of the command beyond its text. */
export interface CommandFacts {
  /** The mark has been found in a script that it runs. */
  readonly isMarked?: boolean;
  /** It submits a job script, which takes its place. */
  readonly isJobScript?: boolean;
}

/** What a profiler's shell has reported with one of its own problem codes. */
export interface Complaint extends Said {
  readonly tool: string;
  /** The tool's releases on this computer, where the two ends must match. */
  readonly localReleases: readonly string[];
}

export type Problems = Readonly<Record<string, (complaint: Complaint) => Explanation>>;

/** A web GUI that runs on the cluster, and shows the results under one directory. */
interface WebViewer {
  readonly kind: 'web';
  tool(directory: string): GuiTool;
  /** The page for a result, from its path under that directory. */
  pageOf(path: string): string;
}

/** A program on the user's computer, which opens a report that has been downloaded. */
export interface DesktopViewer {
  readonly kind: 'desktop';
  readonly program: string;
  /** Patterns for the directories in which its installers put it. `literal` makes a pattern of a path. */
  usualDirectories(computer: Computer, literal: (path: string) => string): string[];
  /** Finds the version in what `--version` prints, or in a path. */
  readonly versionPattern: RegExp;
  /** The part of a version that two ends must share. */
  releaseOf(version: string): string;
  explainMissing(): Problem;
}

/** A process that waits on a node for the viewer to attach to it. */
export interface WaitingProcess {
  readonly rank: number;
  readonly node: string;
  readonly port: number;
  readonly pid: number;
}

export interface ReachedProcess extends WaitingProcess {
  readonly localPort: number;
  /** That of the tool on the node. */
  readonly version: string;
}

/** For a tool whose desktop viewer can attach to a program that was started suspended. */
export interface Attachment {
  /** The ports on which the viewer looks for processes. */
  readonly localPorts: readonly number[];
  /** The risk that the user is asked to accept first. */
  readonly exposure: string;
  /** If there are any `localReleases`, the node's must be one of them. */
  programs(site: Site, spec: LaunchSpec, localReleases: readonly string[], facts: CommandFacts): Programs;
  parseNotes(notes: readonly string[]): { version: string; processes: WaitingProcess[] };
  instructionsFor(process: ReachedProcess): string;
  /** The command that attaches from a terminal. */
  commandFor(process: ReachedProcess): string;
  /** For a program that has run to its end without waiting. */
  explainNoWait(place: string): Problem;
  explainPortsTaken(): Problem;
}

/** A kind of program that one tool profiles better than the others do, such as Python programs. */
export interface Speciality {
  /** Why it suits them, as a sentence. */
  readonly reason: string;
  suitsCommand(words: readonly string[]): boolean;
  /** Whether another tool's result looks like one of such a program. */
  suitsResult(summary: Summary): boolean;
}

/** A tool that profiles a program from its command line. It builds scripts and runs nothing itself. */
export interface Profiler<Declared extends Options = Options> {
  readonly id: string;
  readonly title: string;
  /** Its command on the cluster. */
  readonly program: string;
  /** They become fields of a task and flags of `collect`, so no two profilers may use one name. */
  readonly options: Declared;
  /** A pattern for the name of the file by which its results are known. */
  readonly marker: string;
  /** A result that was collected by hand is the directory that holds the marker, and not that file. */
  readonly isResultDirectory?: true;
  /** Where its results go, if not in `resultsDirectory`. */
  readonly directorySetting?: DirectorySetting;
  readonly isForGpus?: true;
  /** It finishes its output in the few seconds that a scheduler leaves after its signal. */
  readonly endsQuickly?: true;
  /** The names of its processes, by which the supervisor knows a collection that it has not started. */
  readonly samplers?: readonly string[];
  /** The processes that go on finishing such a collection's result after its sampling has ended. */
  readonly finalisers?: readonly string[];
  /** Sh that is given the ids of those processes, and exits with 0 if it has stopped their collection. */
  readonly stopScript?: string;
  /** For a diagnosis: bash that sets $program if the PATH is not the only place to look. */
  readonly probe?: string;
  /** Whether a diagnosis warns when it is not there. */
  readonly isExpected?: true;
  /** How a user without root gets it, as a sentence. */
  readonly installHint?: string;
  /** For a diagnosis: a command that is busy for a second, if the tool cannot profile a shell's loop. */
  readonly testCommand?: string;
  /** The codes that its shell may report, beyond those of base/catalogue. */
  readonly problems?: Problems;
  /** The codes that a diagnosis does not count as failures, since its test program uses only the CPU. */
  readonly inDiagnosis?: Readonly<Record<string, 'ok' | 'warning'>>;
  /** What a program needs for the tool to know its lines. Left out for a tool that never does. */
  readonly linesHint?: string;
  readonly speciality?: Speciality;
  readonly viewer?: WebViewer | DesktopViewer;
  readonly attachment?: Attachment;
  /** The tool's part of the mark, which is the program that `{profiler}` stands for. mark.sh says what it defines. */
  rankScript(options: Values<Declared>, toolArgs: readonly string[]): string;
  /** Bash that defines `check_tool` for launch.sh, and `read_samples` for summarise.sh. */
  script(options: Values<Declared>, toolArgs: readonly string[]): string;
}
