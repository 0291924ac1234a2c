// The parts of the web platform that hooks expect, and that QuickJS lacks.
import system from "tenter:hook/system@0.1.0";

/** @type {(key: string, value: unknown) => unknown} */
const plain = (_, value) => (value instanceof Map || value instanceof Set ? [...value] : typeof value === "bigint" ? `${value}` : value);

/**
 * Printing must never be what makes a hook fail.
 * @param {unknown} value
 */
function show(value) {
  try {
    return typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value, plain) : String(value);
  } catch {
    return "[circular]";
  }
}

/** @param {unknown[]} values */
function log(...values) {
  const [first, ...rest] = values;
  const filled = typeof first === "string" ? first.replace(/%[sdifoO]/g, (mark) => (rest.length ? show(rest.shift()) : mark)) : first;
  system.print(`${(values.length ? [filled, ...rest] : []).map(show).join(" ")}\n`.toWellFormed());
}

/** @param {ArrayBufferView} array */
function getRandomValues(array) {
  new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(system.randomBytes(array.byteLength));
  return array;
}

function randomUUID() {
  const bytes = system.randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** @type {Uint32Array} */
let pool = new Uint32Array(0);
let taken = 0;

// The engine's own generator was seeded when it was built, and would give the same numbers at every call.
Math.random = () => {
  if (taken === pool.length) {
    getRandomValues((pool = new Uint32Array(64)));
    taken = 0;
  }
  return (pool[taken++] * 2 ** 21 + (pool[taken++] >>> 11)) / 2 ** 53;
};

/** @param {string} text */
const unescape = (text) =>
  text.replaceAll("+", " ").replace(/(%[0-9a-f]{2})+/gi, (run) => system.decode(Uint8Array.from(run.split("%").slice(1), (hex) => parseInt(hex, 16))));

/** @returns {never} */
function refuseChange() {
  throw new TypeError("a URL is read-only here; make a new one");
}

class Url {
  /**
   * @param {string} text
   * @param {string} [base]
   */
  constructor(text, base) {
    const url = system.parseUrl(String(text), base === undefined ? null : String(base));
    if (!url) throw new TypeError(`Invalid URL: ${text}`);
    this.href = url.text;
    this.protocol = `${url.scheme}:`;
    this.username = url.username;
    this.password = url.password;
    this.hostname = url.host;
    this.port = String(url.port ?? "");
    this.host = this.port ? `${url.host}:${this.port}` : url.host;
    this.origin = url.host ? `${this.protocol}//${this.host}` : "null";
    this.pathname = url.path;
    this.search = url.query && `?${url.query}`;
    this.hash = url.fragment && `#${url.fragment}`;
    return new Proxy(this, { set: refuseChange });
  }

  /**
   * @param {string} text
   * @param {string} [base]
   */
  static canParse(text, base) {
    return system.parseUrl(String(text), base === undefined ? null : String(base)) !== null;
  }

  get searchParams() {
    /** @type {[string, string][]} */
    const pairs = [...this.search.slice(1).matchAll(/(?=[^&])([^&=]*)=?([^&]*)/g)].map((pair) => [unescape(pair[1]), unescape(pair[2])]);
    /** @param {string} name */
    const getAll = (name) => pairs.filter(([key]) => key === name).map(([, value]) => value);
    return {
      size: pairs.length,
      getAll,
      get: (/** @type {string} */ name) => getAll(name)[0] ?? null,
      has: (/** @type {string} */ name) => getAll(name).length > 0,
      keys: () => pairs.map(([key]) => key).values(),
      values: () => pairs.map(([, value]) => value).values(),
      entries: () => pairs.values(),
      forEach: (/** @type {(value: string, key: string) => void} */ visit) => pairs.forEach(([key, value]) => visit(value, key)),
      [Symbol.iterator]: () => pairs.values(),
      set: refuseChange,
      append: refuseChange,
      delete: refuseChange,
    };
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }
}

Object.assign(globalThis, {
  console: { log, info: log, warn: log, error: log, debug: log },
  crypto: { getRandomValues, randomUUID },
  URL: Url,
  TextEncoder: class {
    encode = (text = "") => system.encode(text.toWellFormed());
  },
  TextDecoder: class {
    decode = (bytes = new Uint8Array()) => system.decode(new Uint8Array(bytes));
  },
});
