#include "report/present/summary_post.h"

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

View SummaryView(const Presenter& show, const NightlySummary& summary) {
  const Catalog& catalog = show.project.catalog();
  View view = Presenter::OfVerdict(summary.verdict);
  view.Flag("counters_reported", summary.counters_reported).Count("judged_count", summary.judged);
  view.Flag("counters_missing",
            std::ranges::any_of(summary.missing, [&](SeriesId id) { return catalog[id].counter != nullptr; }));
  show.SetFailures(view, summary.failures);
  view.Set("previous", summary.previous < 0 ? "" : show.NightlyLink(summary.previous));
  view.Set("landed", Presenter::CountLanded(summary.landed.pulls.size(), summary.landed.other_commits));
  view.Set("pull_links", show.PullLinks(summary.landed.pulls)).Flag("many_pulls", summary.landed.pulls.size() > 12);
  show.SetPulls(view, "pulls", summary.landed.pulls);

  const std::vector<Row> flagged = FlaggedRows(catalog, summary.moved);
  std::vector<Row> moved = flagged;
  for (const Row& row : ImprovedRows(catalog, summary.moved)) moved.push_back(row);
  const size_t lead = std::min(moved.size(), kLeadMoves);
  show.SetRows(view, "moves", std::span(moved).first(lead));
  show.SetRows(view, "more_moves", std::span(moved).subspan(lead));
  view.Count("more_moves_count", moved.size() - lead).Set("likely", show.PullLinks(summary.likely));
  // Kinds alternate, so a window may reach back past the previous nightly.
  std::vector<const Window*> windows;
  for (const Window& window : summary.windows) {
    const auto inside = [&](const Row& row) {
      return row.pre_place == window.pre && catalog[row.series].kind == window.kind;
    };
    if (std::any_of(moved.begin(), moved.end(), inside)) windows.push_back(&window);
  }
  show.SetList(view, "windows", windows, [&](const Window* window) {
    View item;
    item.Set("pre", show.NightlyLink(window->pre)).Set("members", show.PullLinks(window->pulls));
    item.Set("other_commits", Presenter::CountLanded(0, window->other_commits));
    item.Flag("joint", window->pulls.size() + window->other_commits > 1);
    return item;
  });

  std::vector<std::string> missing;
  missing.reserve(summary.missing.size());
  for (const SeriesId id : summary.missing) missing.push_back(SeriesLabel(catalog[id]));
  view.Set("missing", ListOfNames(missing, std::min<size_t>(show.most, 8)));
  show.SetRegressions(view, "regressions", summary.open);
  show.SetDrifts(view, summary.drifts);
  show.SetCaveats(view, summary.warnings, summary.windows);
  return view;
}

// Slack has its own markup for links, so its views get none.
std::string RenderForNightly(const ReportContext& context, const Nightly& nightly, Medium medium,
                             const std::string& name, const std::string& marker,
                             const std::function<View(const Presenter&)>& make_view) {
  const bool slack = medium == Medium::kSlack;
  const Links links = slack ? Links{} : context.links;
  const std::string& commit = context.project().CommitAt(nightly.place);
  const auto view = [&](size_t most) {
    const Presenter show{context.project(), links, slack ? std::min(most, kSlackItems) : most};
    View made = make_view(show);
    made.Set("commit", links.Commit(commit))
        .Set("date", FormatDate(nightly.time))
        .Set("branch", Code(show.project.branch()));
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
  const std::string branch = fmt::format("<!-- branch {} -->", Sha256(context.project().branch()).substr(0, 8));
  return fmt::format("<!-- nightjar:{} {} -->{}", kind, commit, context.shares_issue ? branch : "");
}

}  // namespace

std::string SummaryMarker(const ReportContext& context, std::string_view commit) {
  return NightlyMarker(context, "summary", commit);
}

std::string SilenceMarker(const ReportContext& context, std::string_view commit) {
  return NightlyMarker(context, "silence", commit);
}

std::string RenderRetractedSummary(const ReportContext& context, const std::string& commit) {
  const View view = View().Set("commit", context.links.Commit(commit)).Set("branch", Code(context.project().branch()));
  return SummaryMarker(context, commit) + "\n" + context.templates.Render("summary-retracted.md", view);
}

std::string RenderSummary(const ReportContext& context, const NightlySummary& summary, Medium medium) {
  const std::string marker = SummaryMarker(context, context.project().CommitAt(summary.nightly->place));
  return RenderForNightly(context, *summary.nightly, medium, "summary", marker,
                          [&](const Presenter& show) { return SummaryView(show, summary); });
}

std::string RenderSilence(const ReportContext& context, const Nightly& last, Medium medium) {
  const Project& project = context.project();
  return RenderForNightly(
      context, last, medium, "silence", SilenceMarker(context, project.CommitAt(last.place)), [&](const Presenter&) {
        return View().Count("waiting", project.pulls().Between(last.place, project.line().Size()).size());
      });
}

}  // namespace nightjar
