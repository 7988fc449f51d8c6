// Jest's runner. It stays in its first run, and has the project's own runner run a file for each order. Jest gives
// each a new global object and evaluates all modules anew.
"use strict";

const { readSync } = require("node:fs");
const { FileRun, answer, useTempOfTests } = require("./file-run.cjs");
const inputs = require("./inputs.cjs");
const framework = require("./jest-framework.cjs");
const Runtime = require("./jest-runtime.cjs");
const Sequencer = require("./jest-sequencer.cjs");
const leftovers = require("./leftovers.cjs");
const { calls, flush, host, ranCode } = require("./switch.cjs");

/** @typedef {import("@jest/types").Config.ProjectConfig} ProjectConfig */
/** @typedef {import("jest-runner").Test} Test */
/** @typedef {import("./file-run.cjs").FileRun<import("@jest/types").Circus.TestEntry>} Run */

/** These are the same objects in every test file. */
const coreModules = ["child_process", "crypto", "dns", "fs", "fs/promises", "http", "https", "net", "os", "path"].map((name) => require(name));

/** Blocks, so that nothing runs between orders. It is false once there are no more. */
function awaitOrders() {
  for (;;) {
    try {
      return readSync(0, Buffer.alloc(1)) > 0;
    } catch (error) {
      // A test that touches process.stdin leaves it non-blocking.
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") return false;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

const checksTypes = /ts-jest|jest-preset-angular/;
const canIsolate = /ts-jest/;

/** @param {ProjectConfig} config @param {RegExp} transformers */
const uses = (config, transformers) => config.transform.some(([, path]) => transformers.test(path));

/** @param {ProjectConfig} config @param {RegExp} transformers @param {object} more */
function withOptions(config, transformers, more) {
  if (!uses(config, transformers)) return config;
  /** @type {ProjectConfig["transform"]} */
  const transform = config.transform.map(([files, path, options]) => [files, path, transformers.test(path) ? { ...options, ...more } : options]);
  // Up to version 28, ts-jest reads its options from the globals.
  return { ...config, transform, globals: { ...config.globals, "ts-jest": { ...Object(config.globals["ts-jest"]), ...more } } };
}

/** Gives a project's settings with the whole program for ts-jest, and without. @param {ProjectConfig} own */
function variantsOf(own) {
  // The switch upsets the narrowing of types, and a mutant that does not type-check has met no test.
  const whole = withShim(withOptions(own, checksTypes, { diagnostics: false }));
  return { whole, isolated: withOptions(whole, canIsolate, { isolatedModules: true }) };
}

/** @param {ProjectConfig} config @returns {ProjectConfig} */
function withShim(config) {
  // The copy's node_modules holds links, so the real paths of its packages are in the checkout.
  const [checkout, copy] = (process.env.GUARDIAN_RELOCATE ?? "").split("\n");
  const inCheckout = config.transformIgnorePatterns.map((pattern) => pattern.replace(copy, () => checkout.replace(/[^\w/]/g, "\\$&")));
  // A sandbox's globals are slow to look up, and this one is in every loop. Jest 27 has another name for the list.
  const injectedKey = "extraGlobals" in config ? "extraGlobals" : "sandboxInjectedGlobals";
  return {
    ...config,
    [injectedKey]: [...(Reflect.get(config, injectedKey) ?? []), "__guardian"],
    transformIgnorePatterns: [...new Set([...config.transformIgnorePatterns, ...inCheckout])],
    globals: { ...config.globals, __guardian: { ...calls, enter: inputs.watchVariables } },
    setupFiles: [require.resolve("./jest-setup.cjs"), ...config.setupFiles],
    [Runtime.settingIn(config)]: require.resolve("./jest-runtime.cjs"),
    testRunner: require.resolve("./jest-framework.cjs"),
  };
}

let served = false;

module.exports = class Runner {
  /** @param {import("@jest/types").Config.GlobalConfig} globalConfig @param {import("jest-runner").TestRunnerContext} context */
  constructor(globalConfig, context) {
    this.globalConfig = globalConfig;
    this.context = context;
  }

  /** @param {Test[]} _ Those of one project. @param {import("jest-runner").TestWatcher} watcher */
  async runTests(_, watcher) {
    if (served) return;
    served = true;
    const { tests } = Sequencer;
    const configs = new Map(tests.map(({ context }) => [context, variantsOf(context.config)]));
    const hasGlobalSetup = [this.globalConfig, ...tests.map(({ context }) => context.config)].some((config) => config.globalSetup);
    const spent = (hasGlobalSetup && Sequencer.setUpHadEffects()) || ranCode();
    flush(inputs.take());
    useTempOfTests(host());
    process.argv.splice(2); // A test may parse them, and sees none in Jest's own workers.
    leftovers.watchTimers();
    answer({ files: tests.map(({ path }) => path), hasGlobalSetup, spent });
    while (awaitOrders()) {
      const restore = leftovers.remember(coreModules);
      /** @type {Run} */
      const run = new FileRun();
      const test = tests[run.orders.file];
      framework.prepare(run, test.context.config.testRunner);
      Runtime.prepare(test.context.config);
      const { whole, isolated } = configs.get(test.context) ?? variantsOf(test.context.config);
      const config = run.orders.wholeProgram ? whole : isolated;
      await this.runFile(run, { ...test, context: { ...test.context, config } }, watcher);
      run.flush();
      answer({ spent: !(await restore()), withoutTypes: config !== whole });
    }
  }

  /** @param {Run} run @param {Test} test @param {import("jest-runner").TestWatcher} watcher */
  async runFile(run, test, watcher) {
    /** @type {import("jest-runner").default} */
    const runner = new (require(test.context.config.runner).default)(this.globalConfig, this.context);
    runner.on("test-file-failure", ([, error]) => run.fail(error));
    runner.on("test-file-success", ([, { testExecError, numFailingTests, failureMessage, testResults }]) => {
      if (run.failed) return;
      if (testExecError || numFailingTests > 0) run.fail(failureMessage ?? testExecError);
      else if (testResults.length === 0) run.fail("Your test suite must contain at least one test.");
    });
    // Jest 27 takes three callbacks before the options.
    const callbacks = runner.runTests.length > 3 ? [undefined, undefined, undefined] : [];
    await Reflect.apply(runner.runTests, runner, [[test], watcher, ...callbacks, { serial: true }]);
  }
};
