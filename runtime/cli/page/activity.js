// The timeline and the charts. The server filters and sums, so the page holds only what it shows.
import { byId, call, duration, make, runTable, showError, verdictTag } from "./common.js";

const PAGE = 100;
const POLL_MS = 1000;

let limit = PAGE;
/** Of the answer on show, while the question is the same. @type {number | null} */
let seen = null;
let latestRequest = 0;

/** @param {any} record */
function entry(record) {
  const paths = (record.paths ?? []).map((/** @type {string} */ path) => path.replace(`${record.project}/`, ""));
  const reason = record.hooks.find((/** @type {any} */ run) => run.reason)?.reason;
  const details = make(
    "details",
    make(
      "summary",
      make("time.quiet", new Date(record.time).toLocaleString("sv")),
      verdictTag(record.verdict),
      make("span", record.event === "other" ? record.name : record.event),
      make("span", [record.tool, ...paths].filter(Boolean).join(" "), reason && make("span.quiet", ` ${reason}`)),
      make("span.quiet", record.agent),
    ),
  );
  details.dataset.id = record.id;
  const about = `${record.id}, session ${record.session}, in ${record.project}`;
  const fill = () => details.append(make("div", runTable(record.hooks), make("p.quiet", make("code", about))));
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

/**
 * Rows that are already there stay in place, so that what is open or has the focus is not disturbed.
 * @param {any[]} records
 */
function showTimeline(records) {
  const timeline = byId("timeline");
  const wanted = new Set(records.map((record) => record.id));
  for (const row of timeline.querySelectorAll(":scope > details")) if (!wanted.has(row.dataset.id)) row.remove();
  let next = timeline.firstElementChild;
  for (const record of records) {
    if (next?.dataset.id === record.id) next = next.nextElementSibling;
    else timeline.insertBefore(entry(record), next);
  }
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @typedef {{ calls: number, denials: number, failures: number, micros: number }} Tally */

/** @param {[string, { total: Tally, periods: Tally[] }]} hook */
function chart([name, { total, periods }]) {
  const mean = (/** @type {Tally} */ tally) => tally.micros / (tally.calls || 1);
  const [most, slowest] = [Math.max(...periods.map(({ calls }) => calls)), Math.max(1, ...periods.map(mean))];
  const svg = shape("svg", { viewBox: `0 0 ${periods.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" });
  periods.forEach(({ calls, denials, failures }, x) => {
    for (const [kind, count] of Object.entries({ calls, failed: denials + failures, deny: denials })) {
      if (count) svg.append(shape("rect", { class: kind, x, y: 1 - count / most, width: 0.8, height: count / most }));
    }
  });
  const points = periods.flatMap((tally, x) => (tally.calls ? [`${x + 0.4},${1 - (0.95 * mean(tally)) / slowest}`] : []));
  svg.append(shape("polyline", { class: "time", points: points.join(" ") }));
  const count = (/** @type {number} */ value) => value.toLocaleString();
  return make(
    "li",
    make("h3", name),
    svg,
    make("p", `${count(total.calls)} calls, `, make("span.time", `${duration(mean(total))} each`)),
    make("p", make("span.deny", `${count(total.denials)} denied`), ", ", make("span.failed", `${count(total.failures)} failed`)),
  );
}

async function refresh() {
  const request = ++latestRequest;
  const query = Object.fromEntries([...new FormData(byId("filters"))].filter(([, value]) => value));
  const answer = await call("activity", { query, limit, seen });
  if (!answer || request !== latestRequest) return;
  seen = answer.seen;
  showTimeline(answer.records);
  byId("charts").replaceChildren(...Object.entries(answer.hooks).map(chart));
  if (!query.hook) byId("hook-names").replaceChildren(...Object.keys(answer.hooks).map((name) => new Option(name)));
  byId("count").textContent = `${answer.total.toLocaleString()} ${answer.total === 1 ? "event" : "events"}, newest first.`;
  byId("more").hidden = answer.total <= limit;
}

/** @param {number} rows */
export function askAgain(rows = PAGE) {
  [limit, seen] = [rows, null];
  refresh().catch(showError);
}

async function poll() {
  if (!document.hidden && !byId("activity-view").hidden) await refresh().catch(showError);
  setTimeout(poll, POLL_MS);
}

/** @param {{ project: string, events: string[] }} listing */
export function setUpActivity({ project, events }) {
  const form = byId("filters");
  form.elements.event.append(...events.map((event) => new Option(event)));
  form.elements.project.value = project;
  form.addEventListener("input", () => askAgain());
  byId("more").addEventListener("click", () => askAgain(limit + PAGE));
  setTimeout(poll, POLL_MS);
}
