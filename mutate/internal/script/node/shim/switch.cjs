// The switch that instrumented code calls, and the log of a run. Every Node process and thread of a run loads it first.
"use strict";

// Tests may replace any of these.
const { openSync, readFileSync, writeSync } = require("node:fs");
const { parse, stringify } = JSON;
const clock = process.hrtime.bigint;
const kill = process.kill.bind(process);

const folder = process.env.GUARDIAN_SHIM;
const logFile = openSync(`${folder}/log`, "a");

/** A loop that swallows this many errors is not going to end. */
const mostThrows = 10_000;
/** A loop may rely on a failed check to end it. */
const mostCaught = 1000;

/** @type {Orders} */
let orders;
/** @type {Record<number, number>} */
let hits;
/** @type {Set<number>} */
const marks = new Set();
let activeHits = 0;
let turns = 0;
let loggedTurns = 0;
let throws = 0;
let caught = 0;
let begun = 0;
// A process that a test started may be killed at any time, so it logs at once what it reaches.
let logsAtOnce = true;
let called = false;

const now = () => Number(clock()) / 1e6;

/** @param {LogEvent} event */
function log(event) {
  writeSync(logFile, `${stringify({ ...event, at: now() })}\n`);
}

/** Reads the orders, and starts all counts anew. */
function begin() {
  orders = parse(readFileSync(`${folder}/orders`, "utf8"));
  hits = {};
  marks.clear();
  activeHits = turns = loggedTurns = throws = caught = 0;
  begun = now();
  return orders;
}

/** Logs what has been reached since the last call. @param {LogEvent["inputs"]} [inputs] */
function flush(inputs) {
  const isEmpty = !orders.record && marks.size === 0 && !Object.values(inputs ?? {}).some((names) => names.length > 0);
  if (isEmpty) return;
  log({ kind: "activity", hits, marks: [...marks], turns: turns - loggedTurns, inputs });
  hits = {};
  marks.clear();
  loggedTurns = turns;
}

// The log has the verdict, so code that catches the error cannot hide it.
function runAway() {
  if (throws === 0 && now() - begun < orders.grace) return;
  if (throws++ === 0) log({ kind: "runaway" });
  if (throws > mostThrows) kill(process.pid, "SIGKILL");
  throw new Error("Guardian stopped a run that would not end");
}

/** @type {Switch} */
const calls = {
  on(slot) {
    called = true;
    if (orders.record && (hits[slot] = (hits[slot] ?? 0) + 1) === 1 && logsAtOnce) log({ kind: "activity", hits: { [slot]: 1 } });
    if (slot !== orders.active) return false;
    if (++activeHits > orders.hitLimit && orders.hitLimit > 0) runAway();
    return true;
  },
  turn() {
    if ((++turns > orders.turnLimit && orders.turnLimit > 0) || throws > 0) runAway();
  },
  mark(mark) {
    if (logsAtOnce && !marks.has(mark)) log({ kind: "activity", marks: [mark] });
    marks.add(mark);
  },
  failed(error) {
    if (++caught > mostCaught) throw error;
    log({ kind: "caught", message: String(Object(error).stack ?? error) });
  },
};

/** Says that this is the runner's own process, which calls flush. */
function host() {
  logsAtOnce = false;
  return orders;
}

/** Reports whether this process has ever come to the site of a mutant. */
const ranCode = () => called;

begin();
Object.defineProperty(globalThis, "__guardian", { value: calls, configurable: true });
process.on("exit", () => logsAtOnce && flush());

module.exports = { begin, calls, flush, host, log, ranCode };
