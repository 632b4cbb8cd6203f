#include "report/present/comment.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/assess/bisection.h"
#include "analysis/assess/triage.h"
#include "analysis/compare/caveats.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/present/presenter.h"

namespace nightjar {
namespace {

constexpr size_t kLeadRows = 5;
constexpr size_t kQuietRows = 10;
constexpr size_t kInlinePulls = 8;

// The windows that hold a flagged row; all of them if none does.
std::vector<const Window*> TellingWindows(const Catalog& catalog, const Adjacent& adjacent,
                                          const std::vector<Row>& flagged) {
  std::vector<const Window*> windows;
  for (const Row& row : flagged) {
    const Window* window = adjacent.WindowOf(row, catalog);
    if (std::count(windows.begin(), windows.end(), window) == 0) windows.push_back(window);
  }
  for (size_t i = 0; flagged.empty() && i < adjacent.windows.size(); ++i) windows.push_back(&adjacent.windows[i]);
  return windows;
}

void SetWindows(const Presenter& show, const PullVerdict& result, const std::vector<Row>& flagged, View& view) {
  const Project& project = show.project;
  std::vector<const Window*> windows = TellingWindows(project.catalog(), *result.adjacent, flagged);
  std::set<int> sharers;
  int other_commits = 0;
  for (const Window* window : windows) {
    sharers.insert(window->pulls.begin(), window->pulls.end());
    other_commits = std::max(other_commits, window->other_commits);
  }
  sharers.erase(result.pull->number);
  view.Set("shared_with", Presenter::CountLanded(sharers.size(), other_commits, "other PR"));

  const size_t telling = windows.size();
  for (const Window& window : result.adjacent->windows) {
    if (std::count(windows.begin(), windows.end(), &window) == 0) windows.push_back(&window);
  }
  const bool one_kind = std::all_of(windows.begin(), windows.end(), [&](const Window* w) { return w->kind == 0; });
  const auto of_window = [&](const Window* window) {
    const std::vector<int> others = Without(window->pulls, result.pull->number);
    View item;
    item.Set("kind", one_kind ? "" : Code(project.rules().kinds[window->kind].name));
    item.Set("pre", show.NightlyLink(window->pre)).Set("post", show.NightlyLink(window->post));
    item.Set("commits", show.links.Compare(project.CommitAt(window->pre), project.CommitAt(window->post),
                                           Counted(window->post - window->pre, "commit")));
    item.Set("others", others.size() > kInlinePulls ? Counted(others.size(), "other PR") : show.PullLinks(others));
    item.Set("other_commits", Presenter::CountLanded(0, window->other_commits));
    item.Flag("alone", others.empty() && window->other_commits == 0);
    item.Flag("quiet",
              std::find(windows.begin(), windows.end(), window) - windows.begin() >= static_cast<int>(telling));
    return item;
  };
  show.SetList(view, "windows", windows, of_window);
  show.SetList(view, "first_window", std::span(windows).first(std::min<size_t>(windows.size(), 1)), of_window);
  view.Set("more_windows", windows.size() < 2 ? "" : Counted(windows.size() - 1, "more pair"));
  show.SetPulls(view, "co_merged", result.co_merged);
  view.Set("co_merged_count", Counted(result.co_merged.size(), "co-merged PR"));
}

void SetRowLists(const Presenter& show, const PullVerdict& result, const std::vector<Row>& flagged, View& view) {
  const Catalog& catalog = show.project.catalog();
  const Adjacent& adjacent = *result.adjacent;
  const size_t lead = std::min(flagged.size(), kLeadRows);
  show.SetRows(view, "worst", std::span(flagged).first(lead));
  show.SetRows(view, "more_flagged", std::span(flagged).subspan(lead));
  view.Set("more_flagged_count", Counted(flagged.size() - lead, "more flagged row"));
  show.SetDeeper(view, flagged);

  const std::vector<Row> improved = ImprovedRows(catalog, adjacent.rows);
  show.SetRows(view, "improved", improved);
  view.Count("improved_count", improved.size())
      .Count("judged_count", adjacent.judged)
      .Count("missing_count", adjacent.missing);
  const auto banded = [&](const Row& row) { return catalog[row.series].band && row.post_place <= adjacent.last_place; };
  const auto only_shown = [&](const Row& row) { return row.compared && !catalog[row.series].Decides(); };
  view.Flag("nothing_banded",
            std::ranges::any_of(adjacent.rows, only_shown) && std::ranges::none_of(adjacent.rows, banded));
  // A series that first appears long after the PR says nothing of it, and would change the comment for ever.
  show.SetRows(view, "unjudged", WorstWhere(catalog, adjacent.rows, [&](const Row& row) {
                 const bool awaited = row.fallback == Fallback::kPost && !adjacent.awaited_kinds.empty();
                 return !row.compared && catalog[row.series].Decides() && row.post_place <= adjacent.last_place &&
                        !awaited;
               }));

  std::vector<Row> quiet;
  std::copy_if(adjacent.rows.begin(), adjacent.rows.end(), std::back_inserter(quiet),
               [](const Row& row) { return row.status == Status::kClean && !row.improved; });
  std::stable_sort(quiet.begin(), quiet.end(), [&](const Row& a, const Row& b) {
    return std::abs(Severity(a, catalog[a.series])) > std::abs(Severity(b, catalog[b.series]));
  });
  show.SetRows(view, "quiet", std::span(quiet).first(std::min(quiet.size(), kQuietRows)));
  view.Count("quiet_count", quiet.size()).Flag("quiet_cut", quiet.size() > kQuietRows);
}

const Row* NightlyRow(const Catalog& catalog, const PullVerdict& result, SeriesId id) {
  const std::vector<Row>& rows = result.adjacent->rows;
  const auto same = std::partition_point(rows.begin(), rows.end(),
                                         [&](const Row& other) { return catalog.Before(other.series, id); });
  return same != rows.end() && same->series == id ? &*same : nullptr;
}

// The branch run's regressions on series that no nightly has judged. They block the gate, whatever else is found.
std::vector<Row> OpenOwnRows(const Catalog& catalog, const PullVerdict& result) {
  return WorstWhere(catalog, result.isolated.rows, [&](const Row& row) {
    if (row.status != Status::kRegression) return false;
    const Row* nightly = NightlyRow(catalog, result, row.series);
    return nightly == nullptr || !nightly->compared;
  });
}

bool AllRecovered(const std::vector<Row>& flagged) {
  return std::ranges::all_of(flagged, [](const Row& row) { return row.confirmation == Confirmation::kRecovered; });
}

// The branch run's rows, if they are the worse news or the only news that is the author's.
std::vector<Row> LeadingOwnRows(const Catalog& catalog, const PullVerdict& result, const std::vector<Row>& flagged) {
  if (result.isolated.worst > result.adjacent->worst) return FlaggedRows(catalog, result.isolated.rows);
  const bool blamed = result.attribution == Attribution::kSole || result.attribution == Attribution::kLikely;
  return blamed && !AllRecovered(flagged) ? std::vector<Row>() : OpenOwnRows(catalog, result);
}

void SetOwnRun(const Presenter& show, const PullVerdict& result, const std::vector<Row>& flagged,
               const std::vector<Row>& own_lead, View& view) {
  const Catalog& catalog = show.project.catalog();
  const Isolated& own = result.isolated;
  const std::vector<Row> rows =
      WorstWhere(catalog, own.rows, [&](const Row& row) { return catalog[row.series].band.has_value(); });
  const std::vector<Row> own_flagged = FlaggedRows(catalog, rows);
  const auto covers = [&](const Row& row) {
    const Row* same = own.Find(row.series, catalog);
    return same != nullptr && IsJudged(same->status);
  };
  view.Set("own_commit", own.head == nullptr ? "" : show.links.Commit(own.head->commit));
  view.Flag("own_absent", own.head == nullptr).Flag("own_stale", own.stale);
  view.Flag("own_no_pool", own.head != nullptr && !own.stale && own.judged == 0);
  view.Flag("own_clean", own.worst == Status::kClean).Count("own_judged_count", own.judged);
  view.Flag("own_partial", own.worst == Status::kClean && !std::all_of(flagged.begin(), flagged.end(), covers));
  show.SetRows(view, "own_rows", rows);
  show.SetRows(view, "own_lead", std::span(own_lead).first(std::min(own_lead.size(), kLeadRows)));
  view.Flag("own_open", !OpenOwnRows(catalog, result).empty());
  show.SetRows(view, "own_worst", std::span(own_flagged).first(std::min<size_t>(own_flagged.size(), 1)));
  view.Flag("only_own_run", !own_flagged.empty() && flagged.empty());
  const auto clean_in_nightlies = [&](const Row& row) {
    const Row* nightly = NightlyRow(catalog, result, row.series);
    return nightly != nullptr && nightly->status == Status::kClean;
  };
  view.Flag("own_contradicted", !own_lead.empty() && std::ranges::all_of(own_lead, clean_in_nightlies));
}

void SetBlame(const Presenter& show, const PullVerdict& result, const std::vector<Row>& flagged, bool nightlies_lead,
              View& view) {
  // Attribution speaks of the nightlies' rows. A verdict that the PR's own run decides is not shared with anyone.
  const auto blame = result.attribution && !nightlies_lead ? Attribution::kLikely : result.attribution;
  if (blame) view.Flag(std::string(Name(*blame)), true);
  view.Flag("yours", blame == Attribution::kSole || blame == Attribution::kLikely);
  view.Set("likely_others", show.PullLinks(Without(result.likely, result.pull->number)));
  const auto every_flagged = [&](const auto& is) {
    return !flagged.empty() && std::all_of(flagged.begin(), flagged.end(), is);
  };
  const auto machine_slow = [](const Row& row) { return row.notes.Has(Note::kMachineSlow); };
  view.Flag("machine_slow",
            result.verdict == Verdict::kWatch && std::any_of(flagged.begin(), flagged.end(), machine_slow));
  view.Flag("all_harness_changed",
            nightlies_lead && every_flagged([](const Row& row) { return row.notes.Has(Note::kHarnessChanged); }));
  view.Flag("all_confounded",
            nightlies_lead && every_flagged([](const Row& row) { return row.notes.Has(Note::kConfound); }));
  view.Flag("all_recovered", nightlies_lead && !flagged.empty() && AllRecovered(flagged));
  view.Flag("all_unconfirmed", nightlies_lead && every_flagged([](const Row& row) {
                                 return row.confirmation == Confirmation::kUnconfirmed;
                               }));
}

void SetFailureBlame(const PullVerdict& result, View& view) {
  const auto every_failure = [&](const auto& is) {
    return std::all_of(result.failures.begin(), result.failures.end(), is);
  };
  const bool preexisting = every_failure([](const Failure& failure) { return failure.preexisting; });
  const bool own = !every_failure([](const Failure& failure) { return !failure.in_own_run || failure.preexisting; });
  const bool later =
      !preexisting && !own && every_failure([](const Failure& f) { return f.preexisting || !f.zero_at.empty(); });
  view.Flag("failure_preexisting", preexisting).Flag("failure_own", own).Flag("failure_later", later);
  view.Flag("failure_new", !preexisting && !own && !later);
}

void SetProbe(const Presenter& show, const PullVerdict& result, View& view) {
  if (const auto probe =
          result.verdict == Verdict::kRegression ? SuggestProbe(show.project, *result.adjacent) : std::nullopt) {
    View item;
    item.Set("commit", show.links.Commit(show.project.CommitAt(probe->place)))
        .Set("scenarios", ListOfNames(probe->scenarios));
    item.Count("suspects", probe->suspects)
        .Set("runs", Counted(probe->most_runs, "run"))
        .Flag("last_run", probe->most_runs == 1);
    view.List("probe", {item});
  }
}

// For a failure, those who share the blame are the PRs that landed with it, windows or none.
void SetFailureSharers(const Presenter& show, const PullVerdict& result, View& view) {
  const std::vector<Failure>& failures = result.adjacent->failures;
  const auto fresh = std::find_if(failures.begin(), failures.end(),
                                  [](const Failure& one) { return !one.preexisting && one.zero_at.empty(); });
  if (fresh == failures.end()) return;
  const Project& project = show.project;
  const Failure& failure = *fresh;
  const Column& column = project.timeline()[failure.series];
  const size_t next = column.From(result.pull->location.place);
  const int gap = project.timeline().CountBefore(result.pull->location.place);
  const bool implied = project.catalog()[failure.series].counter->zero_if_ran;
  const int pre = next > 0 && !implied ? column.places[next - 1]
                  : gap > 0            ? project.timeline().Nightlies()[gap - 1].place
                                       : -1;
  const Landed landed = project.pulls().LandedBetween(pre, project.line().Find(failure.commit).place);
  view.Set("failure_shared_with", Presenter::CountLanded(landed.pulls.size() - 1, landed.other_commits, "other PR"));
}

View CommentView(const ReportContext& context, const PullVerdict& result, size_t most) {
  const Project& project = context.project();
  const Presenter show{project, context.links, most};
  const std::vector<Row> flagged = FlaggedRows(project.catalog(), result.adjacent->rows);
  View view = Presenter::OfVerdict(result.verdict);
  view.Count("pr", result.pull->number).Set("title", Code(result.pull->title)).Flag("final", result.final);
  view.Flag("is_flagged", result.attribution.has_value()).Flag("contained", result.adjacent->contained);
  view.Flag("counters_reported", result.adjacent->counters_reported).Flag("takes_commands", context.takes_commands);
  view.Flag("counters_missing", std::ranges::any_of(result.adjacent->rows, [&](const Row& row) {
              return row.notes.Has(Note::kMissing) && project.catalog()[row.series].counter != nullptr;
            }));
  view.Set("page_url", context.links.Page(fmt::format("page=pull&pr={}", result.pull->number)));
  view.Set("rules", Code(project.rules().name)).Set("branch", Code(project.branch()));
  show.SetFailures(view, result.failures);
  show.SetCaveats(view, result.warnings, result.adjacent->windows);
  SetWindows(show, result, flagged, view);
  SetRowLists(show, result, flagged, view);
  const std::vector<Row> own_lead = LeadingOwnRows(project.catalog(), result, flagged);
  SetOwnRun(show, result, flagged, own_lead, view);
  SetBlame(show, result, flagged, own_lead.empty(), view);
  SetProbe(show, result, view);
  SetFailureBlame(result, view);
  SetFailureSharers(show, result, view);
  view.Flag("has_details", !result.adjacent->rows.empty() || !result.isolated.rows.empty());
  if (const Acknowledgement* one = StandingAcknowledgement(project, result)) {
    View item;
    item.Set("who", Code(one->who)).Set("why", Code(one->why, 500));
    view.List("acknowledged", {item.Set("on", one->pr == result.pull->number ? "" : show.links.Pull(one->pr))});
  }
  return view;
}

std::string RenderMarked(const ReportContext& context, const PullVerdict& result, const std::string& name,
                         std::string_view marker) {
  const auto view = [&](size_t most) { return CommentView(context, result, most); };
  return fmt::format("{}\n{}", marker,
                     context.templates.RenderWithin(name, kMaxCommentBytes - marker.size() - 2, view));
}

}  // namespace

std::string AlertMarker(Verdict verdict) { return fmt::format("<!-- nightjar:alert {} -->", Name(verdict)); }

std::string RenderComment(const ReportContext& context, const PullVerdict& result) {
  return RenderMarked(context, result, "comment.md", kVerdictMarker);
}

std::string RenderAlert(const ReportContext& context, const PullVerdict& result) {
  return RenderMarked(context, result, "alert.md", AlertMarker(result.verdict));
}

std::string RenderHeadline(const ReportContext& context, const PullVerdict& result) {
  constexpr size_t kMaxStatusBytes = 140;
  return Shorten(Trim(OneLine(context.templates.Render("part-headline.md", CommentView(context, result, 1)))),
                 kMaxStatusBytes);
}

}  // namespace nightjar
