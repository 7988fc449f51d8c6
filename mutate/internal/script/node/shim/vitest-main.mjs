// Starts Vitest once, and has it run a file for each order. A worker that has run one waits in vitest-runner.mjs,
// and is given the next if that is as good as a new worker.
import { once } from "node:events";
import { existsSync, readFileSync, writeSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { answer, describe, useTempOfTests } from "./file-run.cjs";
import inputs from "./inputs.cjs";
import { begin, flush, host, log, ranCode } from "./switch.cjs";
import { importVitest, major, withSlashes } from "./vitest-entry.mjs";

/** @typedef {import("vitest/node").TestSpecification} Specification */
/** @typedef {{ socket: import("node:net").Socket, state: WorkerState, last: Specification }} Waiting */

const firstOrders = host();
inputs.watchSystem();
inputs.watchVariables(process, { exceptCopies: true });

/** @returns {Promise<{ vitest: import("vitest/node").Vitest, filter: string[] }>} */
async function open() {
  // Vitest's command line sets these.
  process.env.TEST = process.env.VITEST = "true";
  process.env.NODE_ENV ??= "test";
  const { createVitest, parseCLI } = await importVitest("./node");
  const { filter, options } = parseCLI(["vitest", ...process.argv.slice(2)]);
  if (options.exclude) options.cliExclude = options.exclude;
  delete options.exclude;
  const quiet = { reporters: [{}], reporter: undefined, outputFile: undefined, ui: false, open: false, api: false, cache: false };
  const settings = { ...options, ...quiet, run: true, watch: false, update: false, changed: false, coverage: { enabled: false } };
  return { vitest: await createVitest("test", settings), filter };
}

/** @param {import("vitest/node").ResolvedConfig} config */
function adjust(config) {
  if (config.runner?.endsWith("vitest-runner.mjs")) return;
  const env = { ...config.env, GUARDIAN_OWN_RUNNER: config.runner ?? "" };
  const runner = fileURLToPath(new URL("vitest-runner.mjs", import.meta.url));
  Object.assign(config, { runner, env, bail: 0, isolate: true, allowOnly: true, disableConsoleIntercept: true });
  Object.assign(config.snapshotOptions, { updateSnapshot: "none" });
  // Up to version 3, each pool has its own setting.
  for (const pool of Object.values(Reflect.get(config, "poolOptions") ?? {})) pool.isolate = true;
}

/** The names of methods differ between versions. @param {string[]} names @param {unknown[]} args */
function call(names, ...args) {
  return Reflect.apply(names.map((name) => Reflect.get(vitest, name)).find(Boolean), vitest, args);
}

// Up to version 2, a specification is a pair.
/** @param {Specification} specification @returns {string} */
const fileOf = (specification) => specification.moduleId ?? Reflect.get(specification, 1);
/** @param {Specification} specification @returns {Specification["project"]} */
const projectOf = (specification) => Reflect.get(specification, 0) ?? specification.project;

/** @param {Specification} specification */
function runsInNode(specification) {
  const checksTypes = specification.pool === "typescript" || /\.(test|spec)-d\.\w+$/.test(fileOf(specification));
  return !checksTypes && !projectOf(specification).config.browser?.enabled;
}

/** @param {Specification} specification */
function hasOwnSettings(specification) {
  const { config } = projectOf(specification);
  const byName = ["environmentMatchGlobs", "poolMatchGlobs"].some((key) => Reflect.get(config, key)?.length);
  // A file of an earlier build may be gone, and then nothing is known of it.
  return byName || !existsSync(fileOf(specification)) || /@(vitest|jest)-environment|@module-tag/.test(readFileSync(fileOf(specification), "utf8"));
}

/** @param {Waiting} worker @param {Specification} next @param {Orders} orders */
function suits({ state, last }, next, orders) {
  if (state === "spent" || (state === "shared" && !orders.mayShare)) return false;
  return last === next || (projectOf(last) === projectOf(next) && !hasOwnSettings(last) && !hasOwnSettings(next));
}

/** What this process has read, it keeps for later runs. Guardian itself knows which code there is. @type {Record<string, Set<string>>} */
const everRead = { getenv: new Set(), stat: new Set(), open: new Set() };

/** @param {boolean} [withPrograms] Most that Vitest starts are its own workers. */
function flushOwnActivity(withPrograms) {
  const { exec, ...read } = inputs.take();
  for (const [kind, names] of Object.entries(read)) {
    for (const name of names) if (!/\.[cm]?[jt]sx?$/.test(name)) everRead[kind].add(name);
  }
  flush({ getenv: [...everRead.getenv], stat: [...everRead.stat], open: [...everRead.open], exec: withPrograms ? exec : [] });
}

const { vitest, filter } = await open();
const configs = [vitest.config, ...vitest.projects.map(({ config }) => config)];
configs.forEach(adjust);
await call(["standalone", "init"]);
/** @type {Specification[]} */
const found = await call(["globTestSpecifications", "globTestFiles"], filter);
const specifications = found.filter(runsInNode).sort((a, b) => (fileOf(a) < fileOf(b) ? -1 : 1));
if (specifications.length === 0 && configs.some(({ browser }) => browser?.enabled)) throw new Error("Guardian cannot run Vitest's browser mode");

const hasGlobalSetup = configs.some(({ globalSetup }) => globalSetup?.length);
const hadEffects = hasGlobalSetup ? inputs.watchSetUp() : () => false;
await call(["initializeGlobalSetup"], specifications);
const spent = hadEffects() || ranCode();
flushOwnActivity(spent);
useTempOfTests(firstOrders);

/** @type {(report: { socket: import("node:net").Socket, state: WorkerState }) => void} */
let onReport = () => {};
const server = createServer((socket) => {
  socket.on("error", () => {}); // The end of its run tells of a worker that has died.
  createInterface({ input: socket }).on("line", (state) => onReport({ socket, state: /** @type {WorkerState} */ (state) }));
});
await once(server.listen(process.env.GUARDIAN_SOCKET), "listening");

/** @type {Waiting | undefined} */
let waiting;
/** @type {Promise<void>} */
let running = Promise.resolve();

/** @param {string} file */
function forget(file) {
  if (vitest.invalidateFile) return vitest.invalidateFile(withSlashes(file));
  // Up to version 2, only Vite can be told.
  for (const project of vitest.projects) Reflect.get(project, "server").moduleGraph.onFileChange(withSlashes(file));
}

/** Vite's plugins may have built what they read into any module. */
function heldFiles() {
  const servers = [vitest, ...vitest.projects].map((owner) => Reflect.get(owner, major < 3 ? "server" : "vite"));
  return [...everRead.open, ...servers.flatMap(({ config }) => config.configFileDependencies)];
}

async function dismissWorker() {
  waiting?.socket.end("\n");
  waiting = undefined;
  await running;
  vitest.state.clearErrors();
}

/** @param {Orders} orders @returns {Promise<Answer>} */
async function runFile(orders) {
  const next = specifications[orders.file];
  orders.changed?.forEach(forget);
  if (waiting && !suits(waiting, next, orders)) await dismissWorker();
  const reused = waiting?.state === "shared";
  const reported = new Promise((resolve) => (onReport = resolve));
  if (waiting) waiting.socket.write(`${fileOf(next)}\n`);
  else running = call(["runTestSpecifications", "runFiles"], [next]);
  const report = await Promise.race([reported, running.then(() => undefined)]);
  const [error] = vitest.state.getUnhandledErrors();
  vitest.state.clearErrors();
  if (!report) {
    // Vitest's pool does not always outlive a worker.
    writeSync(2, describe(error ?? "Vitest's worker ended before its tests did"));
    process.exit(1);
  }
  if (error && !vitest.config.dangerouslyIgnoreUnhandledErrors) log({ kind: "fail", message: describe(error) });
  waiting = { socket: report.socket, state: report.state, last: next };
  // What it has left running may hold a port that another worker needs.
  if (waiting.state === "spent") await dismissWorker();
  flushOwnActivity();
  return { reused, spent: ranCode(), held: heldFiles() };
}

answer({ files: specifications.map(fileOf), hasGlobalSetup, spent, held: heldFiles() });
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
while (!(await lines.next()).done) answer(await runFile(begin()));
await dismissWorker();
await vitest.close();
process.exit(0);
