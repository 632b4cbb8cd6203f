#include "report/posts/issue_posts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <span>

#include "base/markdown.h"
#include "base/text.h"
#include "report/posts/step_chart.h"
#include "report/present/presenter.h"
#include "report/present/quantities.h"

namespace nightjar {
namespace {

constexpr size_t kLeadRowsOfIssue = 5;
// GitHub notifies no more than 50 of those that one text mentions.
constexpr size_t kMostOwners = 20;

// "@name" or "@org/team".
bool IsMention(std::string_view owner) {
  if (!owner.starts_with('@')) return false;
  const auto in_name = [](unsigned char c) { return std::isalnum(c) || c == '-' || c == '_' || c == '.'; };
  const auto is_name = [&](std::string_view name) {
    return !name.empty() && std::isalnum(static_cast<unsigned char>(name.front())) &&
           std::ranges::all_of(name, in_name);
  };
  const std::vector<std::string_view> parts = Split(owner.substr(1), '/');
  return parts.size() <= 2 && std::ranges::all_of(parts, is_name);
}

std::string Mentions(const std::vector<std::string>& owners) {
  std::string list;
  for (const std::string& owner : std::span(owners).first(std::min(owners.size(), kMostOwners))) {
    list += (list.empty() ? "" : ", ") + (IsMention(owner) ? owner : Code(owner));
  }
  return owners.size() > kMostOwners ? fmt::format("{} and {} more", list, owners.size() - kMostOwners) : list;
}

// Gitea reads references in a title even within a code span, so an invisible character follows what could start one.
std::string CodeInTitle(std::string_view text, size_t max_bytes) {
  constexpr std::string_view kWordJoiner = "\u2060";
  std::string safe;
  for (const char c : text) {
    const bool starts_word =
        safe.empty() || !(std::isalnum(static_cast<unsigned char>(safe.back())) || safe.back() == ']');
    safe += c;
    if (c == '#' || c == '!' || (c == '@' && starts_word)) safe += kWordJoiner;
  }
  return Code(safe, max_bytes);
}

std::string TitleOfIssue(const ReportContext& context, bool failure, SeriesId series, Place shown_at) {
  constexpr size_t kSeriesBytes = 100, kBranchBytes = 50, kTitleBytes = 250;
  const Snapshot& snapshot = context.snapshot();
  View view;
  view.Flag("is_failure", failure).Set("series", CodeInTitle(SeriesLabel(snapshot.catalog()[series]), kSeriesBytes));
  view.Set("branch", CodeInTitle(snapshot.branch(), kBranchBytes));
  view.Set("date", FormatDate(snapshot.timeline().Find(shown_at)->time));
  return Shorten(Trim(OneLine(context.templates.Render("issue-title.md", view))), kTitleBytes);
}

std::string RenderIssueBody(const ReportContext& context, const std::string& name, const std::string& marker,
                            const std::function<View(const Presenter&)>& make_view) {
  const auto view = [&](size_t most) {
    return make_view({context.snapshot(), context.links, most}).Set("branch", Code(context.snapshot().branch()));
  };
  return marker + "\n" + context.templates.RenderWithin(name, kMaxCommentBytes - marker.size() - 2, view);
}

std::string CommitsBetween(const Presenter& show, Place pre, Place post) {
  return show.links.Compare(show.snapshot.CommitAt(pre), show.snapshot.CommitAt(post), Counted(post - pre, "commit"));
}

View RegressionIssueView(const Presenter& show, const Regression& regression, const std::optional<NextProbe>& probe) {
  View view = show.OfRegression(regression);
  const std::span<const Row> rows = regression.rows;
  const size_t lead = std::min(rows.size(), kLeadRowsOfIssue);
  const Place through = regression.recovery ? regression.recovery->post : *show.snapshot.line().Tip();
  show.SetLeadingRows(view, "worst", rows.first(lead), through);
  show.SetRows(view, "more_flagged", rows.subspan(lead));
  view.Count("more_flagged_count", rows.size() - lead).Count("settled_count", regression.all_rows.size() - rows.size());
  view.Set("commits", CommitsBetween(show, *regression.pre, *regression.post))
      .Set("owners", Mentions(regression.owners));
  view.Flag("many_suspects", regression.suspects.size() > kPullsInSentence);
  SetStepChart(show, rows.front(), through, view);
  std::vector<View> probes(probe ? 1 : 0);
  for (View& item : probes) {
    Presenter::SetProbe(item, *probe);
    item.Set("commit", show.links.Commit(show.snapshot.CommitAt(probe->place)));
    item.Set("scenarios", ListOfNames(probe->scenarios));
  }
  return view.List("probe", std::move(probes));
}

View FailureIssueView(const Presenter& show, const FailureEpisode& episode) {
  const auto link = [&](std::optional<Place> place) { return place ? show.NightlyLink(*place) : ""; };
  View view = show.OfEnd(episode);
  view.Set("pre", link(episode.pre)).Set("since", link(episode.post));
  view.Set("commits", episode.pre ? CommitsBetween(show, *episode.pre, episode.post) : "");
  view.Set("owners", Mentions(episode.owners)).Flag("one_counter", episode.counters.size() == 1);
  view.Set("page_url", show.links.Page("page=nightly&commit=" + show.snapshot.CommitAt(episode.post)));
  show.SetList(view, "counters", episode.counters, [&](const FailingCounter& counter) {
    View item = show.OfSeries(counter.series);
    item.Set("value", FormatValue(counter.value, ""));
    return item.Set("zero_at", link(counter.zero_at)).Set("again_at", link(counter.again_at));
  });
  show.SetPulls(view, "pulls", episode.landed.pulls);
  view.Set("landed", Presenter::CountLanded(episode.landed.pulls.size(), episode.landed.other_commits));
  return view.Flag("many_pulls", episode.landed.pulls.size() > kPullsInSentence);
}

}  // namespace

std::string IssueMarker(bool failure, std::string_view id) {
  return fmt::format("{}{} {} -->", kIssueMarkerPrefix, failure ? "failure" : "regression", id);
}

std::string RenderIssueTitle(const ReportContext& context, const Regression& regression) {
  return TitleOfIssue(context, false, regression.rows.front().series, *regression.first_shown);
}

std::string RenderIssueTitle(const ReportContext& context, const FailureEpisode& episode) {
  return TitleOfIssue(context, true, episode.counters.front().series, episode.post);
}

std::string RenderIssue(const ReportContext& context, const Regression& regression,
                        const std::optional<NextProbe>& probe, bool dispatched, const std::string& marker) {
  return RenderIssueBody(context, "issue-regression.md", marker, [&](Presenter show) {
    show.red = regression.state == TriageState::kOpen;
    return RegressionIssueView(show, regression, probe).Flag("dispatched", dispatched);
  });
}

std::string RenderIssue(const ReportContext& context, const FailureEpisode& episode, const std::string& marker) {
  return RenderIssueBody(context, "issue-failure.md", marker,
                         [&](const Presenter& show) { return FailureIssueView(show, episode); });
}

std::string RenderWithdrawnIssue(const ReportContext& context, bool failure, const std::string& marker) {
  return RenderIssueBody(context, "issue-withdrawn.md", marker,
                         [&](const Presenter&) { return View().Flag("is_failure", failure); });
}

std::string RenderDuplicateIssue(const Templates& templates, const Links& links, int original,
                                 const std::string& marker) {
  const std::string text = templates.Render("issue-duplicate.md", View().Set("original", links.Issue(original)));
  return marker.empty() ? text : marker + "\n" + text;
}

}  // namespace nightjar
