import { get } from "../api.js";
import { chartFrame, drawChart } from "../charts.js";
import { add, aside, element, entitle, list, paragraph, section, small } from "../dom.js";
import { banner, mark } from "../marks.js";
import { busyRemark, healthOf } from "../parts/health.js";
import { tailChart, trendChart } from "../parts/status_charts.js";
import { ABSENT, counted, formatDuration, formatTime, formatValue } from "../quantities.js";
import { table } from "../table.js";
/** @import { Counters, Latency, Repo, Status, View } from "../types.js" */

/** @type {[key: keyof Counters, title: string, total: string, format: (value: number) => string][]} */
const COUNTERS = [
  ["requests", "Requests", "since the start", formatValue],
  ["samples", "Samples received", "since the start", formatValue],
  ["forge_calls", "Calls to the forge", "since the start", formatValue],
  ["queue_depth", "Posts waiting", "now", formatValue],
  ["queue_age_seconds", "Longest wait", "now", formatDuration],
  ["forge_quota", "Forge quota", "calls left", formatValue],
];

/** @param {Repo[]} repos */
function health(repos) {
  const errors = repos.flatMap((repo) => repo.errors.map(({ stage, message }) => `${repo.name}, ${stage}: ${message}`));
  if (errors.length > 0) return banner("failing", "Something is failing, and is being retried", list(errors));
  const stalled = repos.filter((repo) => healthOf(repo) === "stalled");
  const causes = list(stalled.map((repo) => `${repo.name}: ${busyRemark(repo)}`));
  if (stalled.length > 0) return banner("stalled", "Something is not answering", causes);
  return repos.every((repo) => repo.loaded)
    ? banner("healthy", "Every repository is healthy")
    : banner("loading", "Still loading");
}

/** @param {Repo[]} repos */
function repoTable(repos) {
  return table(repos, [
    [
      "Repository",
      (repo) => [repo.name, small(`rules ${repo.rules}; ${repo.publishing ? "" : "not "}published by this process`)],
      "wide",
    ],
    ["State", (repo) => [mark(healthOf(repo)), small(busyRemark(repo))], "bare"],
    ["Posts waiting", (repo) => formatValue(repo.waiting), "number"],
    ["Polled", (repo) => formatTime(repo.polled_at), "number"],
    ["Fetched", (repo) => formatTime(repo.fetched_at), "number"],
  ]);
}

/** @param {HTMLElement} main @param {Status} status */
async function showCounters(main, { trend, totals }) {
  const tiles = element("div", { class: "tiles" });
  add(
    main,
    section(
      "Counters",
      aside(
        trend.length > 0
          ? "A point a minute, in UTC. The last minute is not over yet."
          : "Trends begin after the first minute.",
      ),
      tiles,
    ),
  );
  for (const [key, title, total, format] of COUNTERS) {
    const value = totals[key];
    const frame = trend.some((minute) => minute[key] !== null) && chartFrame(`${title}, minute by minute`);
    add(
      tiles,
      element(
        "div",
        {},
        element("h3", {}, title),
        paragraph(
          element("strong", {}, value === null ? ABSENT : format(value)),
          " ",
          small(value === null ? "not observed" : total),
        ),
        frame,
      ),
    );
    if (frame) await drawChart(frame, () => trendChart(trend, key, format));
  }
}

/** @param {Status["stages"]} stages */
function stageTable(stages) {
  const total = stages.reduce((sum, one) => sum + one.seconds, 0);
  if (total === 0) return aside("No stage has run yet.");
  return table(
    [...stages].sort((a, b) => b.seconds - a.seconds),
    [
      ["Stage", (one) => one.stage, "bare"],
      ["Share", (one) => formatValue((one.seconds / total) * 100, "%", 2), "number"],
      ["Time", (one) => formatDuration(one.seconds), "number"],
      ["Calls", (one) => formatValue(one.calls), "number"],
      [
        "Of all the time",
        (one) => element("progress", { value: String(one.seconds / total), "aria-label": one.stage }),
        "wide",
      ],
    ],
  );
}

/**
 * A histogram knows only which bucket a quantile is in.
 * @param {Latency} latency
 * @param {number} share
 */
function quantile({ count, buckets }, share) {
  let seen = 0;
  const at = buckets.findIndex((bucket) => (seen += bucket.count) >= count * share);
  const end = buckets[at]?.le_seconds;
  return end === null ? `> ${formatDuration(buckets[at - 1]?.le_seconds)}` : `≤ ${formatDuration(end)}`;
}

/** @param {HTMLElement} main @param {Latency[]} latencies */
async function showLatency(main, latencies) {
  if (latencies.length === 0) return;
  const frame = chartFrame("The latency tails, on log axes. The table below has their quantiles.");
  add(
    main,
    section(
      "Latency",
      frame,
      table(latencies, [
        ["Of", (one) => one.name, "wide"],
        ["Count", (one) => formatValue(one.count), "number"],
        ["Median", (one) => quantile(one, 0.5), "number"],
        ["p90", (one) => quantile(one, 0.9), "number"],
        ["p99", (one) => quantile(one, 0.99), "number"],
        ["Slowest", (one) => quantile(one, 1), "number"],
      ]),
    ),
  );
  await drawChart(frame, () => tailChart(latencies));
}

/** @param {View} view */
export async function showStatus({ main, repos, access }) {
  entitle(main, "Service status");
  const summary = health(repos);
  add(main, summary, section("Repositories", repoTable(repos)));
  if (!access.reads_all)
    return add(main, aside("The counters cover every repository, so they need the service's read token."));
  /** @type {Status} */
  const status = (await get("status")).body;
  add(
    summary,
    aside(
      `Watching ${counted(repos.length, "repository", "repositories")}, for ${formatDuration(status.uptime_seconds)}.`,
    ),
  );
  await showCounters(main, status);
  add(main, section("Where the time goes", stageTable(status.stages)));
  await showLatency(
    main,
    status.latency.filter((one) => one.count > 0),
  );
}
