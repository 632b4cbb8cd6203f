// The parts of the API's replies that the pages read. api/openapi.json describes them in full.

/**
 * @typedef {{scenario: string, backend: string, metric: string, testbed: string, unit?: string | null}} SeriesName
 * @typedef {{pulls: number[], other_commits: number}} Landed
 * @typedef {{delta_pct: number | null, delta_abs: number | null, band: string, status: string,
 *   notes: string[], improved: boolean, in_points?: boolean, decimals?: number, mute?: {reason: string},
 *   witness?: {metric: string, pre: number | null, post: number | null}}} Judgement
 * @typedef {SeriesName & Judgement & {pre: number | null, post: number | null, post_commit?: string | null,
 *   usual_pct?: number | null, confirmation?: string | null, deeper?: Row[], pool_size?: number,
 *   usual_level?: number | null, new_level?: number}} Row
 * @typedef {SeriesName & Judgement & {head: number | null, pool_median: number | null, pool_size: number}} PoolRow
 * @typedef {SeriesName & Judgement & {baseline: number | null, current: number | null}} RangeRow
 * @typedef {{counter: string, scenario: string, backend: string, testbed: string, commit: string, value: number,
 *   preexisting: boolean, in_own_run: boolean, zero_at: string | null}} Failure
 * @typedef {{who: string, why: string, at: string | null}} Word
 * @typedef {Word & {pr: number | null}} Acknowledgement
 * @typedef {Landed & {id: string, state: string, own_run: boolean, post_commit: string | null, since: string | null,
 *   likely: number[], named: number[], suspects: number[], suspect_commits: string[],
 *   cleared: {pr: number, reason: string, who?: string, why?: string}[], points_at_environment: boolean,
 *   acknowledgement: Acknowledgement | null, dismissal: Word | null, fixed_by: number[],
 *   recovered_commit: string | null, revert_commit: string | null, rows: Row[]}} Regression
 * @typedef {SeriesName & {last_commit: string, from: number, to: number, delta_pct: number, nightlies: number}} Drift
 * @typedef {{pr: number | null, commit: string | null, reason: string}} Confound
 * @typedef {{kind: string, testbed: string, pre_commit: string, post_commit: string, co_merged: number[],
 *   other_commits: number}} Window
 * @typedef {{pr: number, title: string, merged_at: string | null, merge_commit: string | null, verdict: string,
 *   final: boolean, blame: string | null, shared_with: Landed | null, next_step: string,
 *   alarm: boolean, cleared: string | null, regressions: string[],
 *   co_merged: number[], likely: number[], counters_reported: boolean,
 *   failures: Failure[], acknowledgement: Acknowledgement | null, adjacent: {windows: Window[], rows?: Row[]},
 *   isolated: {head_commit: string | null, against: string | null, baseline_commit: string | null, rows?: PoolRow[]},
 *   state: string, warnings: string[], branch: string, words: {headline: string, next: string}}} Pull
 * @typedef {Omit<Pull, "shared_with" | "co_merged" | "likely" | "adjacent"> &
 *   {shared_with_group: number | null, co_merged_group: number, likely_group: number}} ListedPull
 * @typedef {{pulls: ListedPull[], groups: Landed[]}} PullList In the compact form, where a PR refers to groups.
 * @typedef {Landed & {commit: string, previous_commit: string | null, time: string, verdict: string, runs: string[],
 *   judged: number, counters_reported: boolean, failures: Failure[],
 *   failure_window: (Landed & {pre_commit: string}) | null}} Nightly
 * @typedef {Nightly & {rows: Row[], windows: (Landed & {kind: string, testbed: string, pre_commit: string})[],
 *   missing: SeriesName[], open_regressions: Regression[], drifts: Drift[], likely: number[],
 *   warnings: string[]}} NightlySummary
 * @typedef {PullList & {gate: string, reasons: string[], nightlies: number, counters_reported: boolean,
 *   failures: Failure[], rows: RangeRow[], regressions: Regression[], inherited: Regression[],
 *   silent: (SeriesName & {last_commit: string})[], drifts: Drift[], warnings: string[]}} Range
 * @typedef {Judgement & Landed & {commit: string, time: string, value: number, pre: number | null,
 *   confounds: Confound[], index: number, machine: string | null,
 *   previous: {commit: string, value: number} | null}} Point
 * @typedef {SeriesName & {direction: string | null, n: number, counter: boolean, judge: string,
 *   band: {clean: number, watch: number, scale: string} | null, points?: Point[], retired: boolean,
 *   mute?: {reason: string, until: string | null}}} Series
 * @typedef {Series & {recent: number[], usual_pct: number | null, change_pct: number | null}} Trend
 * @typedef {{verdict: string | null, reported: number, flagged: number, missing: number, worse_pct: number | null,
 *   worst?: SeriesName}} GridCell
 * @typedef {{count: number, counters: boolean, first: SeriesName, last: SeriesName, cells: GridCell[]}} GridRow
 * @typedef {{nightlies: {commit: string, time: string}[], rows: GridRow[]}} Grid
 * @typedef {{id: string, commit: string, run: string, time: string | null, nightly: boolean, samples: number,
 *   standing: string}} Run
 * @typedef {{kind: string, subject: string, who: string, why: string, at: string, pr: number | null,
 *   until: string | null}} Decision
 * @typedef {SeriesName & {value: number, role: string, commit: string, run: string, time: string | null,
 *   machine: string | null}} Sample
 * @typedef {{at: string, action: string, subject: string, who: string, why: string}} AuditEntry
 * @typedef {{repos: string[], reads_all: boolean, writes: string[], token_reads: boolean}} Access
 * @typedef {{name: string, branches: string[], url: string, forge: string, rules: string, loaded: boolean,
 *   publishing: boolean, polled_at: string | null, fetched_at: string | null, waiting: number,
 *   busy: {stage: string, seconds: number} | null, errors: {stage: string, message: string}[]}} Repo
 * @typedef {Record<"requests" | "samples" | "queue_depth" | "queue_age_seconds" | "forge_calls" | "forge_quota",
 *   number | null>} Counters
 * @typedef {{name: string, count: number, buckets: {le_seconds: number | null, count: number}[]}} Latency
 * @typedef {{uptime_seconds: number, trend: (Counters & {time: string})[], totals: Counters,
 *   stages: {stage: string, seconds: number, calls: number}[], latency: Latency[]}} Status
 */

/**
 * What a page is drawn from, and into. With `bounds`, its links to series keep to that range.
 * @typedef {{main: HTMLElement, query: URLSearchParams, access: Access, repos: Repo[], repo: Repo,
 *   branch: string, mayWrite: boolean, redraw: (notice?: HTMLElement) => Promise<void>,
 *   bounds?: {since: string, until: string}}} View
 * @typedef {Record<string, string | number | null | undefined>} Parameters
 */

export {};
