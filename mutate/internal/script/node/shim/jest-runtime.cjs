// Jest's module loader. Jest reads its own modules and the libraries anew for each test file, and this hands it the
// text that it read before.
"use strict";

const { createRequire } = require("node:module");
const { isInstalled } = require("./inputs.cjs");

/** @type {Map<string, string>} */
let lastRead = new Map();
/** @type {Function} */
let Original;

/** @param {[unknown, unknown, unknown, unknown, Map<string, string>, ...unknown[]]} args */
function Runtime(...args) {
  const read = args[4];
  for (const [file, text] of lastRead) if (isInstalled(file)) read.set(file, text);
  lastRead = read;
  return Reflect.construct(Original, args);
}

/** Jest 27 has another name for the setting. @param {import("@jest/types").Config.ProjectConfig} config */
Runtime.settingIn = (config) => ("extraGlobals" in config ? "moduleLoader" : "runtime");

/** @param {import("@jest/types").Config.ProjectConfig} config The project's own. */
Runtime.prepare = (config) => {
  const loaded = createRequire(config.runner)(Reflect.get(config, Runtime.settingIn(config)) ?? "jest-runtime");
  Original = loaded.default ?? loaded;
};

module.exports = Runtime;
