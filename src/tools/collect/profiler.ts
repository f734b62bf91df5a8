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

/** What to profile, and how. Each tool reads its own options. */
export interface ProfileSpec extends LaunchSpec {
  readonly tool: string;
  readonly after?: string | undefined;
  readonly stacks?: 'none' | 'fp' | 'dwarf' | undefined;
  readonly analysis?: string | undefined;
  readonly knobs?: Readonly<Record<string, string>> | undefined;
  readonly set?: string | undefined;
  readonly kernels?: string | undefined;
  readonly launchSkip?: number | undefined;
  readonly launchCount?: number | undefined;
  readonly importSource?: boolean | undefined;
  readonly trace?: string | undefined;
}

/** A tool that profiles a program from its command line. It builds scripts and runs nothing itself. */
export interface Profiler {
  readonly id: string;
  readonly title: string;
  /** A pattern for the name of the file by which its results are known. */
  readonly marker: string;
  readonly isForGpus?: true;
  /** It finishes its output in the few seconds that a scheduler leaves after its signal. */
  readonly endsQuickly?: true;
  /** Its part of the mark, which mark.sh describes. */
  rankScript(spec: ProfileSpec): string;
  /** Bash that defines `check_tool`, and `read_samples`, which prints the rows that summarise.awk reads. */
  script(spec?: ProfileSpec): string;
}
