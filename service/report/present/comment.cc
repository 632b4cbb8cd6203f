#include "report/present/comment.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/markdown.h"
#include "base/text.h"
#include "report/present/conclusion_view.h"
#include "report/present/presenter.h"
#include "report/present/standing_view.h"
#include "report/present/tone.h"

namespace nightjar {
namespace {

constexpr size_t kLeadRows = 5;

template <typename T>
std::span<const T> FirstOf(const std::vector<T>& items, size_t count) {
  return std::span(items).first(std::min(items.size(), count));
}

void SetWindows(const Presenter& show, const Assessment& assessment, View& view) {
  const Snapshot& snapshot = show.snapshot;
  const Adjacent& adjacent = *assessment.adjacent;
  const PrNumber own = assessment.pull->number;
  const auto leads = [&](size_t index) { return std::ranges::count(adjacent.leading_windows, index) > 0; };
  std::vector<size_t> order = adjacent.leading_windows;
  for (size_t index = 0; index < adjacent.windows.size(); ++index) {
    if (!leads(index)) order.push_back(index);
  }
  const bool one_kind = std::ranges::all_of(adjacent.windows, [](const Window& window) { return window.kind == 0; });
  const auto of_window = [&](size_t index) {
    const Window& window = adjacent.windows[index];
    const std::vector<PrNumber> others = Without(window.pulls, own);
    View item;
    item.Set("kind", one_kind ? "" : Code(snapshot.rules().kinds[window.kind].name));
    item.Set("testbed", window.testbed.empty() ? "" : Code(window.testbed));
    item.Set("pre", show.NightlyLink(window.pre)).Set("post", show.NightlyLink(window.post));
    item.Set("commits", show.links.Compare(snapshot.CommitAt(window.pre), snapshot.CommitAt(window.post),
                                           Counted(window.post - window.pre, "commit")));
    item.Set("others", others.size() > kPullsInCell ? Counted(others.size(), "other PR") : show.PullLinks(others));
    item.Set("other_commits", Presenter::CountLanded(0, window.other_commits));
    item.Flag("alone", window.Changes() == 1).Flag("quiet", !leads(index));
    return item;
  };
  show.SetList(view, "windows", order, of_window);
  show.SetList(view, "first_window", FirstOf(order, 1), of_window);
  view.Set("more_windows", order.size() < 2 ? "" : Counted(order.size() - 1, "more pair"));
  view.Set("shared_with", Presenter::CountOthers(Others(adjacent.landed_in_leading, own)));
  show.SetPulls(view, "co_merged", assessment.co_merged.Pulls());
  view.Set("co_merged_count", Counted(assessment.co_merged.PullCount(), "co-merged PR"));
}

void SetFlaggedRows(const Presenter& show, const Assessment& assessment, View& view) {
  std::vector<Row> flagged = assessment.adjacent->flagged;
  std::optional<Place> through;
  if (const Regression* regression = assessment.LeadingRegression()) {
    // Worse rows may belong to a regression that is settled, or that this PR is cleared of.
    std::set<SeriesId> leading;
    for (const Row& row : regression->rows) leading.insert(row.series);
    std::stable_partition(flagged.begin(), flagged.end(), [&](const Row& row) { return leading.contains(row.series); });
    if (regression->recovery) through = regression->recovery->post;
  }
  const std::span<const Row> lead = FirstOf(flagged, kLeadRows);
  show.SetLeadingRows(view, "worst", lead, through);
  show.SetRows(view, "more_flagged", std::span(flagged).subspan(lead.size()));
  view.Set("more_flagged_count", Counted(flagged.size() - lead.size(), "more flagged row"));
}

void SetOtherRows(const Presenter& show, const Adjacent& adjacent, View& view) {
  const Highlights& rows = adjacent.highlights;
  show.SetRows(view, "deeper", rows.deeper);
  show.SetRows(view, "improved", rows.improved);
  show.SetRows(view, "unjudged", rows.unjudged);
  show.SetRows(view, "quiet", rows.unchanged);
  view.Count("improved_count", rows.improved.size());
  view.Count("judged_count", adjacent.judged).Count("missing_count", adjacent.missing);
  view.Count("quiet_count", rows.unchanged_count).Flag("quiet_cut", rows.unchanged_count > std::ssize(rows.unchanged));
}

// As of the nightlies, it lists only the few unchanged rows that moved most. The same goes for those without a pool.
void SetOwnRows(const Presenter& show, const Isolated& own, View& view) {
  constexpr size_t kMostUnjudged = 10;
  const Catalog& catalog = show.snapshot.catalog();
  std::vector<Row> rows = LargestCleanMoves(catalog, own.rows);
  std::ranges::sort(rows, [&](const Row& a, const Row& b) { return catalog.Before(a.series, b.series); });
  size_t banded = 0;
  size_t unjudged = 0;
  for (const Row& row : own.rows) {
    if (!catalog[row.series].band) continue;
    ++banded;
    if (row.Moved() || (!IsJudged(row.status) && ++unjudged <= kMostUnjudged)) rows.push_back(row);
  }
  SortWorstFirst(rows, catalog);
  show.SetRows(view, "own_rows", rows);
  view.Count("own_rows_left_out", banded - std::min(rows.size(), show.most));
}

void SetOwnRun(const Presenter& show, const Assessment& assessment, View& view) {
  const Isolated& own = assessment.isolated;
  view.Set("own_commit", own.own_run == nullptr ? "" : show.links.Commit(own.own_run->commit));
  view.Flag("own_absent", own.own_run == nullptr).Flag("own_stale", own.stale);
  view.Flag("own_no_pool", own.own_run != nullptr && !own.stale && own.judged == 0);
  view.Flag("own_clean", own.worst == Status::kClean).Count("own_judged_count", own.judged);
  view.Flag("own_partial", own.worst == Status::kClean && !std::ranges::all_of(assessment.own_on_flagged, IsJudged));
  view.Flag(FlagName("against_", Name(own.against)), true);
  view.Set("own_baseline", own.baseline_commit.empty() ? "" : show.links.Commit(own.baseline_commit));
  view.Set("head_commit", assessment.pull->head_commit.empty() ? "" : show.links.Commit(assessment.pull->head_commit));
  view.Set("more_own_flagged",
           own.flagged.size() > kLeadRows ? Counted(own.flagged.size() - kLeadRows, "more flagged row") : "");
  SetOwnRows(show, own, view);
  show.SetRows(view, "own_lead", FirstOf(assessment.own_lead, kLeadRows));
  show.SetRows(view, "own_worst", FirstOf(own.flagged, 1));
}

}  // namespace

View CommentView(const ReportContext& context, const Assessment& assessment, size_t most) {
  const Snapshot& snapshot = context.snapshot();
  const Adjacent& adjacent = *assessment.adjacent;
  const PlacedPull& pull = *assessment.pull;
  const Presenter show = Presenter{snapshot, context.links, most}.For(assessment);
  View view = Presenter::OfVerdict(assessment);
  view.Count("pr", pull.number.value()).Set("title", Code(pull.title)).Flag("final", assessment.final);
  view.Flag("is_open_pr", !pull.Merged()).Flag("takes_runs", context.takes_runs);
  view.Flag("contained", adjacent.Contained()).Flag("takes_commands", context.takes_commands);
  view.Flag("counters_reported", adjacent.counters_reported).Flag("counters_missing", adjacent.counters_missing);
  view.Flag("has_details", !adjacent.rows.empty() || !assessment.isolated.rows.empty());
  view.Set("page_url", context.links.PullPage(pull.number));
  view.Set("rules", Code(snapshot.rules().name)).Set("branch", Code(snapshot.branch()));
  SetConclusion(show, assessment, view);
  SetStanding(context, show, assessment, view);
  show.SetFailures(view, assessment.failures);
  show.SetCaveats(view, DescribeCaveats(snapshot, assessment), adjacent.windows);
  view.Flag("new_runner", NamesNewRunner(adjacent.caveats));
  SetWindows(show, assessment, view);
  SetFlaggedRows(show, assessment, view);
  SetOtherRows(show, adjacent, view);
  SetOwnRun(show, assessment, view);
  // The search moves on with each probe, which is no reason to edit the comment of a PR that is out of it.
  const bool searched = !IsCalm(assessment) || assessment.next_step == NextStep::kOneOfMany;
  if (const auto probe = searched ? context.assessor.ProbeFor(assessment) : std::nullopt) {
    View item;
    Presenter::SetProbe(item, *probe);
    item.Set("commit", show.links.Commit(snapshot.CommitAt(probe->place)))
        .Set("scenarios", ListOfNames(probe->scenarios));
    view.List("probe", {item});
  }
  return view;
}

CommentWords RenderCommentWords(const ReportContext& context, const Assessment& assessment) {
  const View view = CommentView(context, assessment, kLeadRows);
  const auto line = [&](const char* name) { return std::string(Trim(OneLine(context.templates.Render(name, view)))); };
  return {line(assessment.pull->Merged() ? "part-headline.md" : "part-open-headline.md"), line("part-next.md")};
}

std::string RenderMarked(const ReportContext& context, const Assessment& assessment, const std::string& name,
                         std::string_view marker) {
  const auto view = [&](size_t most) { return CommentView(context, assessment, most); };
  return fmt::format("{}\n{}", marker,
                     context.templates.RenderWithin(name, kMaxCommentBytes - marker.size() - 2, view));
}

}  // namespace nightjar
