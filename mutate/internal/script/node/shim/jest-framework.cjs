// Jest's testRunner. It runs the project's own, and follows the events that jest-circus sends to the environment.
"use strict";

/** @typedef {import("@jest/types").Circus.TestEntry} Test */
/** @typedef {import("./file-run.cjs").FileRun<Test>} FileRun */

/** @type {{ run: FileRun, original: string }} */
let current;

/** @param {FileRun} run @param {import("@jest/types").Circus.DescribeBlock} group @param {string[]} titles */
function choose(run, group, titles) {
  /** @type {Test[]} */
  const copies = [];
  for (const child of group.children) {
    if (child.type === "describeBlock") choose(run, child, [...titles, child.name]);
    else if (!run.choose(child, [...titles, child.name])) child.mode = "skip";
    else for (let round = 1; round < run.orders.count; round++) copies.push(run.repeat(child, { ...child, errors: [] }));
  }
  for (const copy of copies) group.children.push(copy);
}

/** @param {FileRun} run @param {Test} test @param {ErrorConstructor} SandboxError */
function fail(run, test, SandboxError) {
  // An error may be paired with one that was made where the test is declared.
  const error = [test.errors[0]].flat().find(Boolean);
  if (!run.orders.active) return run.fail(error, test);
  // Nobody reads a mutant's failure, and to map its stack and quote its source can take longer than the test.
  const mappers = [Error, SandboxError].map((owner) => ({ owner, prepareStackTrace: owner.prepareStackTrace }));
  for (const { owner } of mappers) Reflect.set(owner, "prepareStackTrace", undefined);
  run.fail(error, test);
  for (const { owner, prepareStackTrace } of mappers) Reflect.set(owner, "prepareStackTrace", prepareStackTrace);
  test.errors = [];
}

/** @param {FileRun} run @param {import("@jest/types").Circus.Event} event @param {typeof globalThis} sandbox */
function follow(run, event, sandbox) {
  const retries = Number(Reflect.get(sandbox, Symbol.for("RETRY_TIMES")) ?? 0);
  switch (event.name) {
    case "test_start":
      // Snapshots are numbered, and a repeat must start at the first again.
      if (run.isRepeat(event.test)) Reflect.get(sandbox, "expect")?.getState?.().snapshotState?.clear();
      if (run.stopped) event.test.mode = "skip";
      else run.note("start", event.test);
      break;
    case "test_skip":
    case "test_todo":
      run.note("skip", event.test);
      break;
    case "test_done":
      if (event.test.errors.length === 0 || event.test.invocations <= retries) run.note("pass", event.test);
      else fail(run, event.test, sandbox.Error);
  }
}

/**
 * @param {unknown} globalConfig @param {unknown} config
 * @param {import("@jest/environment").JestEnvironment} environment @param {unknown[]} rest
 */
function framework(globalConfig, config, environment, ...rest) {
  const { run, original } = current;
  const own = environment.handleTestEvent;
  /** @param {import("@jest/types").Circus.Event} event @param {import("@jest/types").Circus.State} state */
  const handle = (event, state) => {
    if (event.name === "run_start") choose(run, state.rootDescribeBlock, []);
    follow(run, event, environment.global);
    return own && Reflect.apply(own, environment, [event, state]);
  };
  environment.handleTestEvent = handle;
  const loaded = require(original);
  return (loaded.default ?? loaded)(globalConfig, config, environment, ...rest);
}

/** @param {FileRun} run @param {string} original The path of the project's testRunner. */
framework.prepare = (run, original) => {
  current = { run, original };
};

module.exports = framework;
