/** A program with a web GUI. It builds a script and runs nothing itself. */
export interface GuiTool {
  /** Names the tool's origin and cookies, so it stays the same from one day to the next. */
  readonly id: string;
  readonly title: string;
  /** Two requests whose variants are equal can share one server. */
  readonly variant: string;
  /**
   * Starts the server and stays until it ends. It publishes "$RP_RUN/ready" in the form that
   * `parseReady` reads, or "$RP_RUN/missing" when the program is not there.
   */
  readonly script: string;
  /** The run to join, for a server that was found running. Its set-up lines may have been another laptop's. */
  readonly runKey?: string;
  /** Whether a live server must make way for this one. */
  readonly needsRestart: boolean;
  /** Whether the tool is known to ask who is there. For the others, it is found out. */
  readonly hasLogin: boolean;
}
