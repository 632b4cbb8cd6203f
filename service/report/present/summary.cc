#include "report/present/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "analysis/compare/caveats.h"
#include "base/crypto.h"
#include "base/markdown.h"
#include "report/present/presenter.h"

namespace nightjar {
namespace {

constexpr size_t kMaxSlackBytes = 3500;
constexpr size_t kSlackItems = 5;
constexpr size_t kLeadMoves = 10;
constexpr size_t kMostMissing = 8;

Presenter PresenterOfSummary(const Presenter& plain, const NightlySummary& summary) {
  std::vector<const Regression*> found;
  found.reserve(summary.found.size());
  for (const Regression& one : summary.found) found.push_back(&one);
  Presenter show = plain.Favouring(found, summary.likely);
  show.red = found.empty() || std::ranges::count(summary.found, TriageState::kOpen, &Regression::state) > 0;
  return show;
}

void SetMoves(const Presenter& show, const NightlySummary& summary, View& view) {
  const Catalog& catalog = show.snapshot.catalog();
  const std::vector<Row> flagged = FlaggedRows(catalog, summary.moved);
  std::vector<Row> moved = flagged;
  for (const Row& row : ImprovedRows(catalog, summary.moved)) moved.push_back(row);
  const size_t lead = std::min(moved.size(), kLeadMoves);
  show.SetLeadingRows(view, "moves", std::span(moved).first(lead), summary.nightly->place);
  show.SetRows(view, "more_moves", std::span(moved).subspan(lead));
  view.Count("more_moves_count", moved.size() - lead).Set("likely", show.PullLinks(summary.likely));
  // Kinds alternate, so a window may reach back past the previous nightly.
  std::vector<const Window*> windows;
  for (const Window& window : summary.windows) {
    const auto inside = [&](const Row& row) { return window.Holds(row, catalog[row.series]); };
    if (std::any_of(moved.begin(), moved.end(), inside)) windows.push_back(&window);
  }
  show.SetList(view, "windows", windows, [&](const Window* window) {
    View item;
    item.Set("pre", show.NightlyLink(window->pre)).Set("members", show.PullLinks(window->pulls));
    item.Set("other_commits", Presenter::CountLanded(0, window->other_commits));
    item.Set("testbed", window->testbed.empty() ? "" : Code(window->testbed));
    item.Flag("joint", window->Changes() > 1);
    return item;
  });
}

View SummaryView(const Presenter& show, const NightlySummary& summary) {
  const Catalog& catalog = show.snapshot.catalog();
  View view = Presenter::OfVerdict(summary.verdict);
  if (!show.red && summary.verdict == Verdict::kRegression) view.Set("icon", "ℹ️");
  view.Flag("counters_reported", summary.counters_reported).Count("judged_count", summary.judged);
  view.Flag("counters_missing",
            std::ranges::any_of(summary.missing, [&](SeriesId id) { return catalog[id].counter != nullptr; }));
  show.SetFailures(view, summary.failures);
  if (const Landed& landed = summary.landed_with_failures; landed.Changes() > 0) {
    View item;
    item.Set("pre", show.NightlyLink(*summary.failures_since)).Set("members", show.PullLinks(landed.pulls, show.most));
    item.Set("other_commits", Presenter::CountLanded(0, landed.other_commits));
    view.List("failure_window", {item});
  }
  view.Set("previous", summary.previous ? show.NightlyLink(*summary.previous) : "");
  view.Set("landed", Presenter::CountLanded(summary.landed.pulls.size(), summary.landed.other_commits));
  view.Set("pull_links", show.PullLinks(summary.landed.pulls))
      .Flag("many_pulls", summary.landed.pulls.size() > kPullsInSentence);
  show.SetPulls(view, "pulls", summary.landed.pulls);

  SetMoves(show, summary, view);
  view.Set("missing", ListOfSeries(catalog, summary.missing, std::min(show.most, kMostMissing)));
  show.SetRegressions(view, "found", summary.found);
  show.SetRegressions(view, "recovered", summary.recovered);
  show.SetRegressions(view, "regressions", summary.open);
  show.SetDrifts(view, summary.drifts);
  show.SetCaveats(view, DescribeCaveats(show.snapshot, summary.caveats), summary.windows);
  view.Flag("new_runner", NamesNewRunner(summary.caveats));
  return view;
}

}  // namespace

// Slack has its own markup for links, so its views get none.
std::string RenderForNightly(const ReportContext& context, const Nightly& nightly, Medium medium,
                             const std::string& name, const std::string& marker,
                             const std::function<View(const Presenter&)>& make_view) {
  const bool slack = medium == Medium::kSlack;
  const Links links = slack ? Links{} : context.links;
  const std::string& commit = context.snapshot().CommitAt(nightly.place);
  const auto view = [&](size_t most) {
    const Presenter show{context.snapshot(), links, slack ? std::min(most, kSlackItems) : most};
    View made = make_view(show);
    made.Set("commit", links.Commit(commit))
        .Set("date", FormatDate(nightly.time))
        .Set("branch", Code(show.snapshot.branch()));
    made.Set("page_url", context.links.Page("page=nightly&commit=" + commit));
    const std::string& url = context.links.repo_url;
    const size_t owner = url.rfind('/', url.rfind('/') - 1);
    made.Set("repository", owner == std::string::npos ? "" : Code(url.substr(owner + 1)));
    return made;
  };
  if (slack) return context.templates.RenderWithin(name + ".slack", kMaxSlackBytes, view);
  return marker + "\n" + context.templates.RenderWithin(name + ".md", kMaxCommentBytes - marker.size() - 2, view);
}

std::string NightlyMarker(const ReportContext& context, std::string_view kind, std::string_view commit) {
  // Two branches can share a commit. A hash, since a branch's name could close the comment.
  const std::string branch = fmt::format("<!-- branch {} -->", Sha256(context.snapshot().branch()).substr(0, 8));
  return fmt::format("<!-- nightjar:{} {} -->{}", kind, commit, context.shares_issue ? branch : "");
}

std::string SummaryMarker(const ReportContext& context, std::string_view commit) {
  return NightlyMarker(context, "summary", commit);
}

std::string RenderSummary(const ReportContext& context, const NightlySummary& summary, Medium medium) {
  const std::string marker = SummaryMarker(context, context.snapshot().CommitAt(summary.nightly->place));
  return RenderForNightly(context, *summary.nightly, medium, "summary", marker, [&](const Presenter& show) {
    return SummaryView(PresenterOfSummary(show, summary), summary);
  });
}

}  // namespace nightjar
