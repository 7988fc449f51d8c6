/** What Guardian asks for, as orders.go writes it. Times are in milliseconds. */
interface Orders {
  /** The place of the test file in the list that the runner gave when it was ready. */
  file: number;
  /** The files that are not as they were at the last orders. */
  changed: string[] | null;
  /** ts-jest is to compile as the project's settings say, and not each file by itself. */
  wholeProgram: boolean;
  /** Titles of tests. With no `only`, all run. */
  only: string[] | null;
  skip: string[] | null;
  /** How often each test runs, on one load of its file. */
  count: number;
  stopAtFailure: boolean;
  /** The file may run where libraries remember earlier runs. */
  mayShare: boolean;
  active: number;
  record: boolean;
  hitLimit: number;
  turnLimit: number;
  grace: number;
  /** The temporary folder of the tests. */
  temp: string;
}

/** A line of the log, as events.go reads it. */
interface LogEvent {
  kind: "activity" | "start" | "pass" | "skip" | "fail" | "caught" | "runaway" | "answer";
  /** A test's title. A failure with none is the file's. */
  test?: string;
  message?: string;
  answer?: Answer;
  at?: number;
  hits?: Record<number, number>;
  marks?: number[];
  turns?: number;
  inputs?: Partial<Record<InputKind, string[]>>;
}

type InputKind = "getenv" | "stat" | "open" | "exec";

/** The reply to the start of a process, and to each of its orders. */
interface Answer {
  files?: string[];
  hasGlobalSetup?: boolean;
  /** Files that the runner's own process has loaded, and would not load again. */
  held?: string[];
  /** ts-jest took each file by itself. */
  withoutTypes?: boolean;
  /** The file ran where libraries may remember an earlier run. */
  reused?: boolean;
  /** The process holds state that cannot be undone, and is not to serve another job. */
  spent?: boolean;
}

/** What a file has left in a worker of Vitest: nothing, whatever libraries remember, or what cannot be undone. */
type WorkerState = "clean" | "shared" | "spent";

/** What instrumented code calls. */
interface Switch {
  on(slot: number): boolean;
  turn(): void;
  mark(mark: number): void;
  /** A check has failed, and its test is to carry on. */
  failed(error: unknown): void;
  /** Jest's sandbox passes its own process object. */
  enter?(sandbox: NodeJS.Process): void;
}

declare var __guardian: Switch;
