#include "report/present/presenter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "analysis/compare/caveats.h"
#include "analysis/compare/noise.h"
#include "analysis/judge/bands.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/present/others_cells.h"
#include "report/present/quantities.h"
#include "report/present/shortlist.h"
#include "report/present/tone.h"
#include "report/present/trend.h"

namespace nightjar {
namespace {

// Each has its own shape, and a word stands beside it, so that colour is never the only signal.
constexpr std::array kVerdictIcons = {"✅", "⏳", "❓", "❓", "⚠️", "🔴", "🚨"};
constexpr std::array kStatusIcons = {"", "", "", "⚠️", "🔴"};
// By Blame.
constexpr std::array kCauses = {"from this PR",
                                "likely from this PR",
                                "in its branch run",
                                "shared",
                                "probably not from this PR",
                                "explained by a harness change",
                                "may be the runner",
                                "since recovered",
                                "as before this PR",
                                "probably from a later change"};

constexpr size_t kTitleBytesInList = 120;
constexpr size_t kTitleBytesInCell = 80;
// However little room is left, a list of PRs names this many.
constexpr size_t kLeastPullLinks = 3;
// A level this near to pre is not worth a remark.
constexpr double kSameLevelShare = 0.02;
// Nor is a step that differs from the change between pre and post by less than this share.
constexpr double kOtherStepShare = 0.25;

std::string FormatNoise(double percent) {
  return fmt::format("{:.{}f}\u00A0%", std::max(percent, 0.1), percent < 3 ? 1 : 0);
}

std::string RemarksOn(const Catalog& catalog, const Row& row) {
  std::vector<std::string> remarks;
  if (row.confirmation) remarks.emplace_back(Name(*row.confirmation));
  if (row.wait) remarks.back() += ", waits for " + Counted(row.wait->nightlies, "more nightly", "more nightlies");
  if (row.usual_pct) remarks.push_back("usually within " + FormatNoise(*row.usual_pct));
  // The change would look ordinary beside the noise as measured.
  if (row.usual_pct && row.net_usual_pct && IsFlagged(row.status) &&
      std::abs(row.delta_pct.value_or(0)) < 2 * *row.usual_pct && 2 * *row.net_usual_pct < *row.usual_pct) {
    remarks.back() += fmt::format(", or {} without spikes and runners", FormatNoise(*row.net_usual_pct));
  }
  if (row.baseline && row.pre && std::abs(*row.baseline - *row.pre) > kSameLevelShare * std::abs(*row.pre)) {
    remarks.push_back("usual level " + FormatValue(row.baseline, catalog[row.series].Unit()));
  }
  // Where one night, or the machine, makes the two values misleading.
  if (row.level && *row.baseline != 0 && row.delta_pct) {
    const double step_pct = *DeltaPct(*row.baseline, *row.level);
    if (std::abs(step_pct - *row.delta_pct) > kOtherStepShare * std::abs(step_pct)) {
      remarks.push_back("step " + FormatPercent(step_pct));
    }
  }
  for (const std::string_view note : row.notes.Names()) {
    // These would repeat down the whole table, and a caveat says them once.
    if (note == "synchronised-step" || note == "harness-changed") continue;
    remarks.emplace_back(note);
    if (note == "muted") remarks.back() += ": " + DescribeMute(*catalog[row.series].mute);
  }
  if (const auto witness = WitnessOf(catalog, row.series); witness && (row.witness_pre || row.witness_post)) {
    const SeriesInfo& series = catalog[*witness];
    remarks.push_back(fmt::format("{} {} → {}", CodeCell(series.metric), FormatValue(row.witness_pre, series.Unit()),
                                  FormatValue(row.witness_post, series.Unit())));
  }
  if (row.pool_size > 0) remarks.push_back(fmt::format("pool of {}", row.pool_size));
  return fmt::format("{}", fmt::join(remarks, "; "));
}

std::string IconOf(const Assessment& assessment) {
  if (!IsCalm(assessment)) return kVerdictIcons[static_cast<size_t>(assessment.Loudness())];
  return assessment.next_step == NextStep::kRecovered ? "✅" : "ℹ️";
}

// What a table says after the verdict.
std::string CauseOf(const Assessment& assessment) {
  if (assessment.next_step == NextStep::kAwaitRevert) return "reverted";
  if (IsCalm(assessment)) {
    if (assessment.next_step == NextStep::kRecovered) return "since recovered";
    if (assessment.next_step == NextStep::kDismissed) return "dismissed";
    if (assessment.next_step == NextStep::kOneOfMany) return "one of many suspects";
    if (assessment.cleared) return fmt::format("cleared ({})", Name(*assessment.cleared));
  }
  if (IsAmongSuspects(assessment)) {
    return assessment.next_step == NextStep::kFixOrRevert ? "likely from this PR" : "one of the suspects";
  }
  return assessment.blame ? kCauses.at(static_cast<size_t>(*assessment.blame)) : "";
}

std::string WorstChange(const Snapshot& snapshot, const Assessment& assessment) {
  const Catalog& catalog = snapshot.catalog();
  if (!assessment.failures.empty()) {
    const Failure& failure = assessment.failures.front();
    return fmt::format("{} = {}", CodeCell(SeriesLabel(catalog[failure.series])), FormatValue(failure.value, ""));
  }
  if (assessment.LeadingRows().empty()) return "";
  const Row& worst = assessment.LeadingRows().front();
  return fmt::format("{} {}{}", CodeCell(SeriesLabel(catalog[worst.series])),
                     FormatChange(worst, catalog[worst.series]), assessment.own_run_leads ? " (own run)" : "");
}

}  // namespace

std::string Presenter::NightlyLink(Place place) const {
  const Nightly* nightly = snapshot.timeline().Find(place);
  const std::string link = links.Commit(snapshot.CommitAt(place));
  return nightly == nullptr ? link : fmt::format("{} ({})", link, FormatDate(nightly->time));
}

std::string Presenter::PullLinks(const std::vector<PrNumber>& numbers, size_t at_most,
                                 std::optional<size_t> total) const {
  std::string list;
  const size_t shown = std::min({numbers.size(), at_most, std::max<size_t>(most, kLeastPullLinks)});
  for (const PrNumber number : Shortlist(numbers, shown, foremost)) {
    list += (list.empty() ? "" : ", ") + links.Pull(number);
  }
  const size_t rest = total.value_or(numbers.size()) - shown;
  return rest > 0 ? fmt::format("{} and {} more", list, rest) : list;
}

std::string Presenter::CountLanded(size_t pulls, int other_commits, std::string_view noun) {
  const std::string commits = Counted(other_commits, "commit") + " outside any PR";
  if (other_commits == 0) return pulls == 0 ? "" : Counted(pulls, noun);
  return pulls == 0 ? commits : Counted(pulls, noun) + " and " + commits;
}

View Presenter::OfVerdict(Verdict verdict) {
  View view;
  for (size_t i = 0; i < kVerdictIcons.size(); ++i) {
    view.Flag(fmt::format("is_{}", Name(static_cast<Verdict>(i))), static_cast<Verdict>(i) == verdict);
  }
  return view.Set("verdict", std::string(Name(verdict))).Set("icon", kVerdictIcons[static_cast<size_t>(verdict)]);
}

View Presenter::OfVerdict(const Assessment& assessment) {
  return OfVerdict(assessment.verdict).Set("icon", IconOf(assessment)).Flag("alarm", assessment.alarm);
}

View Presenter::OfSeries(SeriesId id) const {
  const SeriesInfo& series = snapshot.catalog()[id];
  View view;
  view.Set("scenario", CodeCell(ScenarioLabel(series))).Set("metric", CodeCell(series.metric));
  return view.Set("series", Code(SeriesLabel(series)));
}

View Presenter::OfRow(const Row& row) const {
  const SeriesInfo& series = snapshot.catalog()[row.series];
  View view = OfSeries(row.series);
  view.Set("before", FormatValue(row.pre, series.Unit())).Set("after", FormatValue(row.post, series.Unit()));
  view.Set("change", FormatChange(row, series)).Flag("moved", row.Moved()).Set("band", std::string(Name(row.band)));
  view.Set("status", row.improved ? "improved" : std::string(Name(row.status)));
  const bool accepted = row.notes.Has(Note::kAccepted);
  const Status loudness = red && !accepted ? row.status : std::min(row.status, Status::kWatch);
  view.Set("icon", row.improved ? "🚀" : kStatusIcons[static_cast<size_t>(loudness)]).Flag("accepted", accepted);
  view.Set("remarks", RemarksOn(snapshot.catalog(), row));
  return view;
}

void Presenter::SetLeadingRows(View& view, const std::string& key, std::span<const Row> rows,
                               std::optional<Place> through) const {
  SetList(view, key, rows, [&](const Row& row) {
    View item = OfRow(row);
    SetSparkline(item, row, through);
    return item;
  });
}

void Presenter::SetSparkline(View& view, const Row& row, std::optional<Place> through) const {
  const std::optional<Trend> trend = TrendOf(snapshot, row, through);
  view.Set("sparkline", trend ? Code(Sparkline(*trend)) : "");
  view.Set("sparkline_range", trend ? SparklineRange(*trend, snapshot.catalog()[row.series].Unit()) : "");
}

void Presenter::SetRows(View& view, const std::string& key, std::span<const Row> rows) const {
  SetList(view, key, rows, [&](const Row& row) { return OfRow(row); });
}

void Presenter::SetFailures(View& view, std::span<const Failure> failures) const {
  // Nobody sent these, so a bare "zero" would seem to speak for counters that the rules do not know.
  std::vector<std::string> implied;
  for (const CounterRule& rule : snapshot.rules().counters) {
    if (rule.zero_if_ran) implied.push_back(rule.name);
  }
  view.Set("only_counters", implied.size() == snapshot.rules().counters.size() ? ListOfNames(implied) : "");
  // New ones first: they are the ones that someone must act on.
  std::vector<Failure> sorted(failures.begin(), failures.end());
  std::stable_partition(sorted.begin(), sorted.end(), [](const Failure& failure) { return !failure.preexisting; });
  SetList(view, "failures", sorted, [&](const Failure& failure) {
    View item = OfSeries(failure.series);
    item.Set("value", FormatValue(failure.value, "")).Set("commit", links.Commit(failure.commit));
    item.Flag("preexisting", failure.preexisting).Flag("in_own_run", failure.in_own_run);
    item.Set("zero_at", failure.zero_at ? links.Commit(snapshot.CommitAt(*failure.zero_at)) : "");
    return item;
  });
}

void Presenter::SetPulls(View& view, const std::string& key, std::span<const PrNumber> numbers) const {
  SetList(view, key, Shortlist(numbers, most, foremost), [&](PrNumber number) {
    const std::string& title = snapshot.pulls().Find(number)->title;
    View item;
    item.Set("link", links.Pull(number)).Set("title", title.empty() ? "" : Code(title, kTitleBytesInList));
    return item;
  });
  view.Count(key + "_left_out", numbers.size() - std::min(numbers.size(), most));
}

void Presenter::SetDrifts(View& view, std::span<const SeriesDrift> drifts) const {
  SetList(view, "drifts", drifts, [&](const SeriesDrift& drift) {
    const SeriesInfo& series = snapshot.catalog()[drift.series];
    View item;
    item.Set("series", Code(SeriesLabel(series))).Set("change", FormatPercent(drift.change_pct));
    item.Set("before", FormatValue(drift.from, series.Unit())).Set("after", FormatValue(drift.to, series.Unit()));
    item.Count("nightlies", drift.nightlies).Set("since", NightlyLink(drift.first_place));
    return item;
  });
}

void Presenter::SetPullTable(View& view, std::span<const Assessment> pulls) const {
  OthersCells cells(*this);
  SetList(view, "pulls", pulls, [&](const Assessment& assessment) {
    View item = OfVerdict(assessment);
    item.Set("link", links.Pull(assessment.pull->number))
        .Set("title", assessment.pull->title.empty() ? "" : CodeCell(assessment.pull->title, kTitleBytesInCell));
    item.Flag("final", assessment.final)
        .Set("attribution", assessment.attribution ? std::string(Name(*assessment.attribution)) : "");
    item.Set("cause", CauseOf(assessment));
    item.Flag("acknowledged", assessment.next_step == NextStep::kAcknowledged || assessment.acknowledgement != nullptr);
    item.Set("worst", WorstChange(snapshot, assessment))
        .Set("co_merged", cells.Links(assessment, assessment.co_merged));
    item.Set("other_commits", CountLanded(0, assessment.adjacent->landed.other_commits));
    // Without a finding, a PR shares its measurements with all that is in its windows.
    const Others& shared = assessment.blame ? assessment.sharers : assessment.co_merged;
    item.Set("sharing_pulls", cells.Links(assessment, shared))
        .Set("sharing_commits", CountLanded(0, shared.OtherCommits()));
    return item;
  });
}

void Presenter::SetCaveats(View& view, const std::vector<std::string>& warnings,
                           std::span<const Window> windows) const {
  SetList(view, "caveats", warnings, [](const std::string& text) { return View().Set("text", text); });
  view.Set("caveat_count", warnings.empty() ? "" : Counted(warnings.size(), "caveat"));
  // An entry takes the room of several items of a list.
  constexpr size_t kMostEntries = 4;
  std::vector<std::string> entries;
  for (const Window& window : windows) {
    for (const SuspectedConfound& suspected : window.suspected) {
      if (entries.size() < std::min(most / kMostEntries, kMostEntries)) {
        entries.push_back(RulesEntry(snapshot, suspected));
      }
    }
  }
  view.Texts("rules_entries", entries);
}

void Presenter::SetProbe(View& view, const NextProbe& probe) {
  view.Count("suspects", probe.suspects).Set("runs", Counted(probe.most_runs, "run"));
  view.Flag("last_run", probe.most_runs == 1).Flag("again", probe.runs_so_far > 0);
}

}  // namespace nightjar
