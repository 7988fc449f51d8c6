// What both runners do during the run of a test file, and how they answer Guardian.
"use strict";

const { writeSync } = require("node:fs");
const { inspect } = require("node:util");
const inputs = require("./inputs.cjs");
const { begin, flush, log } = require("./switch.cjs");

const answerMark = process.env.GUARDIAN_ANSWER;
const longestMessage = 8 << 10;

/** @param {Answer} reply */
function answer(reply) {
  const held = [...Object.keys(require.cache), ...(reply.held ?? [])].filter((file) => !inputs.isInstalled(file));
  log({ kind: "answer", answer: { ...reply, held } });
  for (;;) {
    try {
      writeSync(1, `\n${answerMark}\n`);
      return;
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") throw error;
    }
  }
}

/** The runner's own files stay where they are. The folder of the tests is emptied before each job. @param {Orders} orders */
function useTempOfTests({ temp }) {
  process.env.TMPDIR = process.env.TMP = process.env.TEMP = temp;
}

/** @param {unknown} error */
function describe(error) {
  const { name, message, stack } = Object(error);
  if (typeof message !== "string") return typeof error === "string" ? error : inspect(error);
  const trace = String(stack ?? "");
  return message && trace.includes(message) ? trace : `${name ?? "Error"}: ${message}\n${trace}`;
}

/** @template {object} Test The runner's own object for a test. */
class FileRun {
  orders = begin();
  failed = false;
  /** The chosen tests. @type {Map<Test, string>} */
  #titles = new Map();
  /** @type {Set<Test>} */
  #repeats = new Set();
  /** @type {Map<string, number>} */
  #namesakes = new Map();
  #only = this.orders.only && new Set(this.orders.only);
  #skip = new Set(this.orders.skip);

  constructor() {
    inputs.take();
  }

  /**
   * Reports whether a test is wanted. It is to be called for each, in the order of the file.
   * @param {Test} test @param {string[]} titles Those of its groups, and its own.
   */
  choose(test, titles) {
    const joined = titles.join(" > ") || "(untitled)";
    const count = (this.#namesakes.get(joined) ?? 0) + 1;
    this.#namesakes.set(joined, count);
    const title = count > 1 ? `${joined}#${count}` : joined;
    const wanted = (this.#only?.has(title) ?? true) && !this.#skip.has(title);
    if (wanted) this.#titles.set(test, title);
    return wanted;
  }

  /** Gives a chosen test's title to a copy of it. @param {Test} test @param {Test} copy */
  repeat(test, copy) {
    this.#titles.set(copy, this.#titles.get(test) ?? "");
    this.#repeats.add(copy);
    return copy;
  }

  /** @param {Test} test */
  isRepeat(test) {
    return this.#repeats.has(test);
  }

  get stopped() {
    return this.failed && this.orders.stopAtFailure;
  }

  /** @param {"start" | "pass" | "skip"} kind @param {Test} test */
  note(kind, test) {
    const title = this.#titles.get(test);
    if (title === undefined || (kind === "skip" && this.stopped)) return;
    this.flush();
    log({ kind, test: title });
  }

  /** @param {unknown} error @param {Test} [test] With none, the file has failed. */
  fail(error, test) {
    this.failed = true;
    this.flush();
    log({ kind: "fail", test: test && this.#titles.get(test), message: describe(error).slice(0, longestMessage) });
  }

  flush() {
    flush(inputs.take());
  }
}

module.exports = { FileRun, answer, describe, useTempOfTests };
