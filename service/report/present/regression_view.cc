// The part of Presenter that puts a regression, its suspects and its end into words.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>

#include "base/markdown.h"
#include "base/text.h"
#include "report/present/presenter.h"
#include "report/present/quantities.h"

namespace nightjar {
namespace {

constexpr size_t kPullsOfRegression = 6;
constexpr size_t kCommitsOfRegression = 3;

std::vector<const Regression*> PointersTo(const Regressions& regressions) {
  std::vector<const Regression*> pointers;
  pointers.reserve(regressions.size());
  for (const auto& one : regressions) pointers.push_back(one.get());
  return pointers;
}

// It fits one PR as well as several.
std::string GroundsOfClearing(const Presenter& show, const Regression& regression, const ClearedPull& cleared) {
  switch (cleared.why) {
    case Cleared::kNotMine:
      if (cleared.decision == nullptr) return "ruled out";
      return fmt::format("ruled out by {}: {}", Code(cleared.decision->who), Code(cleared.decision->why));
    case Cleared::kOtherWindow:
      return "landed before or after the step, as other nightlies show";
    case Cleared::kInertPaths:
      return "changed no file that the benchmarks depend on";
    case Cleared::kBranchRun:
      return "clean in a branch run";
    case Cleared::kBlamedOther:
      break;
  }
  return regression.named.empty() ? "another change was named"
                                  : fmt::format("{} {} named instead", show.PullLinks(regression.named),
                                                regression.named.size() == 1 ? "was" : "were");
}

void SetCleared(const Presenter& show, const Regression& regression, View& view) {
  // People's words differ from PR to PR, so each of those is a group of its own.
  std::map<std::pair<Cleared, std::optional<PrNumber>>, std::vector<PrNumber>> groups;
  for (const ClearedPull& one : regression.cleared) {
    groups[{one.why, one.why == Cleared::kNotMine ? std::optional(one.pr) : std::nullopt}].push_back(one.pr);
  }
  show.SetList(view, "cleared", groups, [&](const auto& group) {
    const std::vector<PrNumber>& numbers = group.second;
    View item;
    item.Set("pulls", show.PullLinks(numbers));
    return item.Set("grounds", GroundsOfClearing(show, regression, *regression.FindCleared(numbers.front())));
  });
}

std::string CommitLinks(const Presenter& show, const std::vector<Place>& places) {
  if (places.size() > kCommitsOfRegression) return Presenter::CountLanded(0, static_cast<int>(places.size()));
  std::vector<std::string> links;
  links.reserve(places.size());
  for (const Place place : places) links.push_back(show.links.Commit(show.snapshot.CommitAt(place)));
  return fmt::format("{}", fmt::join(links, ", "));
}

std::string Both(const std::string& pulls, const std::string& commits) {
  return pulls.empty() || commits.empty() ? pulls + commits : pulls + " and " + commits;
}

void SetSuspects(const Presenter& show, const Regression& regression, View& view) {
  const size_t count = regression.suspects.size() + regression.suspect_commits.size();
  const std::string commits = CommitLinks(show, regression.suspect_commits);
  view.Set("suspects", Both(show.PullLinks(regression.suspects), commits)).Set("suspect_commits", commits);
  view.Count("suspect_count", count).Flag("one_suspect", count == 1);
  show.SetPulls(view, "suspect_pulls", regression.suspects);
  view.Flag("environment", regression.PointsAtEnvironment()).Flag("alarms", regression.alarms);
  view.Set("named", show.PullLinks(regression.named));
  view.Flag("named_by_person", regression.named_by == NamedBy::kPerson);
  view.Flag("named_by_revert", regression.named_by == NamedBy::kRevert);
  view.Flag("named_by_branch_run", regression.named_by == NamedBy::kBranchRun);
  SetCleared(show, regression, view);
}

void SetEnd(const Presenter& show, const Regression& regression, View& view) {
  const std::optional<Recovery>& recovery = regression.recovery;
  const bool reverted = recovery && recovery->revert;
  view.Set("recovered_at", recovery ? show.NightlyLink(recovery->post) : "");
  view.Set("fixed_by", recovery ? show.FixLinks(*recovery) : "").Flag("fixed_by_revert", reverted);
  view.Flag("fixed_jointly", recovery && !reverted && recovery->fixed_by.size() + recovery->other_commits > 1);

  const auto set_word = [&](const auto& word) { view.Set("who", Code(word.who)).Set("why", Code(word.why)); };
  view.Set("who", "").Set("why", "");
  if (regression.decision != nullptr) set_word(*regression.decision);
  if (regression.acknowledgement != nullptr) set_word(*regression.acknowledgement);
}

}  // namespace

std::string Presenter::RevertLink(const Revert& revert) const {
  return revert.by ? links.Pull(*revert.by) : links.Commit(snapshot.CommitAt(revert.place));
}

std::string Presenter::FixLinks(const Recovery& recovery) const {
  if (recovery.revert && recovery.fixed_by.size() < 2) return RevertLink(*recovery.revert);
  return Both(PullLinks(recovery.fixed_by, kPullsOfRegression), CountLanded(0, recovery.other_commits));
}

Presenter Presenter::Favouring(std::span<const Regression* const> regressions, std::span<const PrNumber> likely) const {
  Presenter favouring{snapshot, links, most, {}, red};
  const auto keep = [&](std::span<const PrNumber> numbers) {
    favouring.foremost.insert(favouring.foremost.end(), numbers.begin(), numbers.end());
  };
  for (const Regression* one : regressions) keep(one->named);
  for (const Regression* one : regressions) keep(one->likely);
  keep(likely);
  for (const Regression* one : regressions) keep(one->suspects);
  return favouring;
}

Presenter Presenter::Favouring(const Regression& regression) const { return Favouring(std::array{&regression}); }

Presenter Presenter::For(const Assessment& assessment) const {
  Presenter show = Favouring(PointersTo(assessment.regressions), assessment.adjacent->likely);
  show.red = assessment.alarm;
  return show;
}

Presenter Presenter::Between(Assessor& assessor, Place first, Place last) const {
  const Timeline& timeline = snapshot.timeline();
  return Favouring(PointersTo(assessor.RegressionsBetween(timeline.IndexFrom(first), timeline.IndexFrom(last + 1))));
}

View Presenter::OfRegression(const Regression& regression) const {
  const Presenter show = Favouring(regression);
  const Row& worst = regression.rows.front();
  const SeriesInfo& series = snapshot.catalog()[worst.series];
  View view;
  view.Set("id", regression.id).Set("page_url", links.RegressionPage(regression.id));
  view.Set("state", std::string(Name(regression.state))).Flag("own_run", regression.own_run);
  for (const TriageState state :
       {TriageState::kRecovered, TriageState::kDismissed, TriageState::kAcknowledged, TriageState::kOpen}) {
    view.Flag(fmt::format("is_{}", Name(state)), state == regression.state);
  }
  view.Set("series", Code(SeriesLabel(series))).Set("change", FormatChange(worst, series));
  view.Count("more_rows", regression.rows.size() - 1);
  view.Set("pre", regression.pre ? NightlyLink(*regression.pre) : "");
  view.Set("since", regression.post ? NightlyLink(*regression.post) : "");
  view.Set("pulls", show.PullLinks(regression.landed.pulls, kPullsOfRegression));
  view.Set("other_commits", CountLanded(0, regression.landed.other_commits));
  view.Set("landed", CountLanded(regression.landed.pulls.size(), regression.landed.other_commits));
  const bool joint = regression.landed.Changes() > 1;
  view.Flag("joint", joint).Set("likely", joint ? PullLinks(regression.likely) : "");
  SetSuspects(show, regression, view);
  SetEnd(show, regression, view);
  return view;
}

View Presenter::OfEnd(const FailureEpisode& episode) const {
  const Landed& landed = episode.ended_with;
  View view;
  view.Set("ended_at", episode.ended_at ? NightlyLink(*episode.ended_at) : "");
  view.Set("ended_by_revert", episode.revert ? RevertLink(*episode.revert) : "");
  view.Set("ended_with", Both(PullLinks(landed.pulls, kPullsOfRegression), CountLanded(0, landed.other_commits)));
  return view;
}

void Presenter::SetRegressions(View& view, const std::string& key, std::span<const Regression> regressions) const {
  SetList(view, key, regressions, [&](const Regression& regression) { return OfRegression(regression); });
}

}  // namespace nightjar
