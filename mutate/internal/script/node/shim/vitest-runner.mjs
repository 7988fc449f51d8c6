// Vitest's runner, in a worker. After a file it waits to be given another, which it adds to the worker's own list:
// Vitest then drops the mocks and the project's modules, as it does between any two files.
import childProcess from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import { connect } from "node:net";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { FileRun } from "./file-run.cjs";
import inputs from "./inputs.cjs";
import leftovers from "./leftovers.cjs";
import { host } from "./switch.cjs";
import { importRunner, importVitest, major, withSlashes } from "./vitest-entry.mjs";

/** @typedef {import("vitest").RunnerTask} Task */

/** @type {typeof import("vitest")} */
const { expect, vi, ...vitest } = await importVitest(".");
const worker = Reflect.get(globalThis, "__vitest_worker__");
const ownRunner = worker.config.env?.GUARDIAN_OWN_RUNNER;
/** @type {typeof vitest.TestRunner} */
const Base = ownRunner ? (await import(pathToFileURL(ownRunner).href)).default : (vitest.TestRunner ?? (await importVitest("./runners")).VitestTestRunner);

const startTests = major === 3 ? (await importRunner()).startTests : undefined;

const classes = [Object, Array, String, Number, Function, Promise, Date, RegExp, Error, Map, Set];
const mutable = [globalThis, process, console, Math, JSON, Intl, performance, fs, fs.promises, os, path, childProcess, ...classes, ...classes.map((c) => c.prototype)];

const required = createRequire(import.meta.url).cache;
const ofVitest = /[\\/]node_modules[\\/](@vitest|vitest|vite|vite-node|expect-type|guardian-shim)[\\/]/;
/** Up to version 3, a module gets an entry for being in a failure's stack. These of Vitest's own often are. */
const inStacks = /[\\/]node_modules[\\/](chai|tinyspy|tinypool)[\\/]/;

/** Reports whether the tests have had Node load a module. Unlike those that Vitest evaluates, it stays loaded. @param {number} requiredBefore */
function hasLibraries(requiredBefore) {
  /** @type {[string, { code?: string, exports?: unknown, meta?: { externalize?: string } }][]} */
  const modules = [...(worker.evaluatedModules?.idToModuleMap ?? worker.moduleCache)];
  const external = modules
    .filter(([id, { code, exports, meta }]) => (worker.evaluatedModules ? meta?.externalize : !code && (exports || !inStacks.test(id))))
    .map(([id, { meta }]) => meta?.externalize ?? id);
  return [...external, ...Object.keys(required).slice(requiredBefore)].some((id) => (path.isAbsolute(id) || id.startsWith("file:")) && !ofVitest.test(id));
}

/** The worker keeps a module's code when it drops its exports. @param {string} file */
function forget(file) {
  const { evaluatedModules, moduleCache } = worker;
  for (const module of evaluatedModules?.fileToModulesMap.get(withSlashes(file)) ?? []) evaluatedModules.invalidateModule(module);
  for (const id of evaluatedModules ? [] : moduleCache.keys()) if (id.split("?")[0] === withSlashes(file)) moduleCache.delete(id);
}

/** @param {FileRun<Task>} run @param {Task} task @param {string[]} titles @returns {boolean} Whether anything in it is to run. */
function choose(run, task, titles) {
  if (task.type !== "suite") {
    if (!run.choose(task, titles)) task.mode = "skip";
    else if (task.mode === "skip" || task.mode === "todo") run.note("skip", task);
    else if (run.orders.count > 1) task.repeats = run.orders.count - 1;
  } else if (task.tasks.length > 0 && !task.tasks.map((child) => choose(run, child, [...titles, child.name])).includes(true)) {
    task.mode = "skip";
  }
  return task.mode !== "skip" && task.mode !== "todo";
}

/** A snapshot that no test uses fails a run only in CI. @param {Task} task @returns {unknown[]} */
function errorsIn(task) {
  const own = task.result?.state === "fail" ? (task.result.errors ?? []).filter(({ message }) => !String(message).startsWith("Obsolete snapshots")) : [];
  return task.type === "suite" ? [...own, ...task.tasks.flatMap(errorsIn)] : own;
}

host();
inputs.watchSystem();
inputs.watchVariables(process);
leftovers.watchTimers();
const socket = connect(process.env.GUARDIAN_SOCKET ?? "");
const nextFiles = createInterface({ input: socket })[Symbol.asyncIterator]();

// These add to what every later file sees.
let extended = false;
for (const name of ["addSnapshotSerializer", "addEqualityTesters"]) {
  const add = Reflect.get(expect, name);
  Reflect.set(expect, name, (/** @type {unknown} */ added) => ((extended = true), add(added)));
}

export default class Runner extends Base {
  /** @type {FileRun<Task>} */
  #run = new FileRun();
  #looping = false;
  #hasLibraries = false;
  #restore = async () => false;
  #requiredBefore = Object.keys(required).length;

  /** @param {string[]} paths */
  async onBeforeCollect(paths) {
    this.#restore = leftovers.remember(mutable);
    this.#run = new FileRun();
    this.#run.orders.changed?.forEach(forget);
    this.#keepResults();
    await this.#inherited("onBeforeCollect", paths);
  }

  /** Vitest wraps these hooks in order to send every test to its reporters, which takes longer than most tests do. */
  #keepResults() {
    for (const hook of ["onCollectStart", "onCollected", "onTaskUpdate"]) Reflect.deleteProperty(this, hook);
    for (const hook of ["onTestAnnotate", "onTestArtifactRecord"]) Reflect.set(this, hook, async (/** @type {Task} */ _, /** @type {unknown} */ note) => note);
  }

  /** @param {import("vitest").RunnerTestFile[]} files */
  async onBeforeRunFiles(files) {
    for (const file of files) choose(this.#run, file, []);
    await this.#inherited("onBeforeRunFiles", files);
  }

  /** @param {Task} test */
  async onBeforeRunTask(test) {
    if (this.#run.stopped) test.mode = "skip";
    await this.#inherited("onBeforeRunTask", test);
    if (test.mode !== "skip" && test.mode !== "todo" && test.result?.state !== "fail") this.#run.note("start", test);
  }

  /** @param {Task} test */
  async onAfterRunTask(test) {
    if (test.result?.state === "fail") this.#run.fail(test.result.errors?.[0], test);
    else this.#run.note(test.result?.state === "skip" ? "skip" : "pass", test);
    await this.#inherited("onAfterRunTask", test);
  }

  /** @param {import("vitest").RunnerTestFile[]} files */
  async onAfterRunFiles(files = []) {
    await this.#inherited("onAfterRunFiles", files);
    const [error] = files.flatMap(errorsIn);
    if (error && !this.#run.failed) this.#run.fail(error);
    this.#run.flush();
    if (this.#looping) return;
    for (let file; (file = await this.#awaitFile()); ) {
      if (major !== 3) return void worker.ctx.files.push(major < 3 ? file : { ...worker.ctx.files[0], filepath: file });
      await this.#runByItself(file);
    }
    socket.destroy();
  }

  /** @returns {Promise<string | undefined>} */
  async #awaitFile() {
    socket.write(`${await this.#cleanUp()}\n`);
    return (await nextFiles.next()).value;
  }

  /** Version 3 goes through a copy of its list, so this does what it would between files. @param {string} filepath */
  async #runByItself(filepath) {
    this.#looping = true;
    vi.resetConfig();
    vi.resetModules();
    Reflect.get(globalThis, "__vitest_mocker__").reset();
    for (const id of worker.moduleCache.keys()) if (id.startsWith("mock:")) worker.moduleCache.delete(id);
    worker.filepath = filepath;
    await startTests?.([filepath], this);
  }

  /** @returns {Promise<WorkerState>} */
  async #cleanUp() {
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
    vi.unstubAllGlobals();
    // Once this call is answered, Vitest has been told of any rejection that nothing handled.
    await leftovers.nextTurn();
    await worker.rpc.getCountOfFailedTests();
    const resetsModules = ["forks", "threads"].includes(worker.ctx.pool) && worker.config.experimental?.viteModuleRunner !== false;
    if (!resetsModules || !(await this.#restore())) return "spent";
    this.#hasLibraries ||= hasLibraries(this.#requiredBefore);
    return extended || worker.environment.name !== "node" || this.#hasLibraries ? "shared" : "clean";
  }

  /** @param {string} hook @param {unknown} argument */
  #inherited(hook, argument) {
    return Reflect.get(Base.prototype, hook)?.call(this, argument);
  }
}
