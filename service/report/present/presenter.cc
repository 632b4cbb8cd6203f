#include "report/present/presenter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "analysis/compare/caveats.h"
#include "analysis/compare/noise.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/present/quantities.h"

namespace nightjar {
namespace {

// Each has its own shape, and a word stands beside it, so that colour is never the only signal.
constexpr std::array kVerdictIcons = {"✅", "⏳", "❓", "❓", "⚠️", "🔴", "🚨"};
constexpr std::array kStatusIcons = {"", "", "", "⚠️", "🔴"};
constexpr std::array kCauses = {"from this PR", "likely from this PR", "probably not from this PR", "shared"};

std::string UsualNoise(double percent) {
  return percent < 0.1 ? "usually within 0.1\u00A0%"
                       : fmt::format("usually within {:.{}f}\u00A0%", percent, percent < 3 ? 1 : 0);
}

std::string RemarksOn(const Catalog& catalog, const Row& row) {
  std::vector<std::string> remarks;
  if (row.confirmation) remarks.emplace_back(Name(*row.confirmation));
  if (row.usual_pct) remarks.push_back(UsualNoise(*row.usual_pct));
  if (row.baseline && row.pre && std::abs(*row.baseline - *row.pre) > 0.02 * std::abs(*row.pre)) {
    remarks.push_back("usual level " + FormatValue(row.baseline, catalog[row.series].Unit()));
  }
  for (const std::string_view note : row.notes.Names()) {
    // These would repeat down the whole table, and a caveat says them once.
    if (note != "synchronised-step" && note != "harness-changed") remarks.emplace_back(note);
  }
  if (const auto witness = WitnessOf(catalog, row.series); witness && (row.witness_pre || row.witness_post)) {
    const SeriesInfo& series = catalog[*witness];
    remarks.push_back(fmt::format("{} {} → {}", CodeCell(series.metric), FormatValue(row.witness_pre, series.Unit()),
                                  FormatValue(row.witness_post, series.Unit())));
  }
  if (row.pool_size > 0) remarks.push_back(fmt::format("pool of {}", row.pool_size));
  return fmt::format("{}", fmt::join(remarks, "; "));
}

std::string WorstChange(const Project& project, const PullVerdict& result) {
  const Catalog& catalog = project.catalog();
  if (!result.failures.empty()) {
    const Failure& failure = result.failures.front();
    return fmt::format("{} = {}", CodeCell(SeriesLabel(catalog[failure.series])), FormatValue(failure.value, ""));
  }
  const bool own_run = result.isolated.worst > result.adjacent->worst && IsFlagged(result.isolated.worst);
  const std::vector<Row> flagged = FlaggedRows(catalog, own_run ? result.isolated.rows : result.adjacent->rows);
  if (flagged.empty()) return "";
  const SeriesInfo& series = catalog[flagged.front().series];
  return fmt::format("{} {}{}", CodeCell(SeriesLabel(series)), FormatChange(flagged.front(), series),
                     own_run ? " (own run)" : "");
}

}  // namespace

std::vector<Row> FlaggedRows(const Catalog& catalog, const std::vector<Row>& rows) {
  return WorstWhere(catalog, rows, [](const Row& row) { return IsFlagged(row.status); });
}

std::vector<Row> ImprovedRows(const Catalog& catalog, const std::vector<Row>& rows) {
  std::vector<Row> improved = WorstWhere(catalog, rows, [](const Row& row) { return row.improved; });
  std::reverse(improved.begin(), improved.end());
  return improved;
}

std::string Presenter::NightlyLink(int place) const {
  const Nightly* nightly = project.timeline().Find(place);
  const std::string link = links.Commit(project.CommitAt(place));
  return nightly == nullptr ? link : fmt::format("{} ({})", link, FormatDate(nightly->time));
}

std::string Presenter::PullLinks(const std::vector<int>& numbers, size_t at_most) const {
  std::string list;
  const size_t shown = std::min({numbers.size(), at_most, std::max<size_t>(most, 3)});
  for (size_t i = 0; i < shown; ++i) list += (i == 0 ? "" : ", ") + links.Pull(numbers[i]);
  return shown < numbers.size() ? fmt::format("{} and {} more", list, numbers.size() - shown) : list;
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

View Presenter::OfSeries(SeriesId id) const {
  const SeriesInfo& series = project.catalog()[id];
  View view;
  view.Set("scenario", CodeCell(ScenarioLabel(series))).Set("metric", CodeCell(series.metric));
  return view.Set("series", Code(SeriesLabel(series)));
}

View Presenter::OfRow(const Row& row) const {
  const SeriesInfo& series = project.catalog()[row.series];
  View view = OfSeries(row.series);
  view.Set("before", FormatValue(row.pre, series.Unit())).Set("after", FormatValue(row.post, series.Unit()));
  view.Set("change", FormatChange(row, series)).Flag("moved", row.Moved()).Set("band", std::string(Name(row.band)));
  view.Set("status", row.improved ? "improved" : std::string(Name(row.status)));
  view.Set("icon", row.improved ? "🚀" : kStatusIcons[static_cast<size_t>(row.status)]);
  view.Set("remarks", RemarksOn(project.catalog(), row));
  return view;
}

void Presenter::SetRows(View& view, const std::string& key, std::span<const Row> rows) const {
  SetList(view, key, rows, [&](const Row& row) { return OfRow(row); });
}

void Presenter::SetFailures(View& view, std::span<const Failure> failures) const {
  // Nobody sent these, so a bare "zero" would seem to speak for counters that the rules do not know.
  std::vector<std::string> implied;
  for (const CounterRule& rule : project.rules().counters) {
    if (rule.zero_if_ran) implied.push_back(rule.name);
  }
  view.Set("only_counters", implied.size() == project.rules().counters.size() ? ListOfNames(implied) : "");
  // New ones first: they are the ones that someone must act on.
  std::vector<Failure> sorted(failures.begin(), failures.end());
  std::stable_partition(sorted.begin(), sorted.end(), [](const Failure& failure) { return !failure.preexisting; });
  SetList(view, "failures", sorted, [&](const Failure& failure) {
    View item = OfSeries(failure.series);
    item.Set("value", FormatValue(failure.value, "")).Set("commit", links.Commit(failure.commit));
    item.Flag("preexisting", failure.preexisting).Flag("in_own_run", failure.in_own_run);
    item.Set("zero_at", failure.zero_at.empty() ? "" : links.Commit(failure.zero_at));
    return item;
  });
}

void Presenter::SetPulls(View& view, const std::string& key, std::span<const int> numbers) const {
  SetList(view, key, numbers, [&](int number) {
    const std::string& title = project.pulls().Find(number)->title;
    View item;
    item.Set("link", links.Pull(number)).Set("title", title.empty() ? "" : Code(title, 120));
    return item;
  });
}

void Presenter::SetRegressions(View& view, const std::string& key, std::span<const Regression> regressions) const {
  SetList(view, key, regressions, [&](const Regression& regression) {
    const Row& worst = regression.rows.front();
    const SeriesInfo& series = project.catalog()[worst.series];
    View item;
    item.Set("series", Code(SeriesLabel(series))).Set("change", FormatChange(worst, series));
    item.Count("more_rows", regression.rows.size() - 1).Set("state", std::string(Name(regression.state)));
    item.Set("since", regression.own_run ? "" : NightlyLink(regression.post));
    item.Set("pulls", PullLinks(regression.landed.pulls, 6))
        .Set("other_commits", CountLanded(0, regression.landed.other_commits));
    const bool joint = regression.landed.pulls.size() + regression.landed.other_commits > 1;
    item.Flag("joint", joint).Set("likely", joint ? PullLinks(regression.likely) : "");
    const Acknowledgement* acknowledgement = regression.acknowledgement;
    item.Set("who", acknowledgement ? Code(acknowledgement->who) : "")
        .Set("why", acknowledgement ? Code(acknowledgement->why) : "");
    return item;
  });
}

void Presenter::SetDrifts(View& view, std::span<const SeriesDrift> drifts) const {
  SetList(view, "drifts", drifts, [&](const SeriesDrift& drift) {
    const SeriesInfo& series = project.catalog()[drift.series];
    View item;
    item.Set("series", Code(SeriesLabel(series))).Set("change", FormatPercent(drift.change_pct));
    item.Set("before", FormatValue(drift.from, series.Unit())).Set("after", FormatValue(drift.to, series.Unit()));
    item.Count("nightlies", drift.nightlies).Set("since", NightlyLink(drift.first_place));
    return item;
  });
}

void Presenter::SetPullTable(View& view, std::span<const PullVerdict> pulls) const {
  SetList(view, "pulls", pulls, [&](const PullVerdict& result) {
    View item = OfVerdict(result.verdict);
    item.Set("link", links.Pull(result.pull->number))
        .Set("title", result.pull->title.empty() ? "" : CodeCell(result.pull->title, 80));
    item.Flag("final", result.final)
        .Set("attribution", result.attribution ? std::string(Name(*result.attribution)) : "");
    item.Set("cause", result.attribution ? kCauses[static_cast<size_t>(*result.attribution)] : "");
    item.Flag("acknowledged", StandingAcknowledgement(project, result) != nullptr);
    item.Set("worst", WorstChange(project, result)).Set("co_merged", PullLinks(result.co_merged, 8));
    int other_commits = 0;
    for (const Window& window : result.adjacent->windows) other_commits = std::max(other_commits, window.other_commits);
    item.Set("other_commits", CountLanded(0, other_commits));
    return item;
  });
}

void Presenter::SetCaveats(View& view, const std::vector<std::string>& warnings,
                           std::span<const Window> windows) const {
  SetList(view, "caveats", warnings, [](const std::string& text) { return View().Set("text", text); });
  view.Set("caveat_count", warnings.empty() ? "" : Counted(warnings.size(), "caveat"));
  std::vector<std::string> entries;
  for (const Window& window : windows) {
    for (const SuspectedConfound& suspected : window.suspected) {
      if (entries.size() < std::min<size_t>(most / 4, 4)) entries.push_back(RulesEntry(project, suspected));
    }
  }
  view.Texts("rules_entries", entries);
}

void Presenter::SetDeeper(View& view, std::span<const Row> rows) const {
  std::vector<Row> deeper;
  std::set<int> groups;
  for (const Row& row : rows) {
    if (deeper.size() >= most || !IsFlagged(row.status) || !groups.insert(project.catalog()[row.series].group).second) {
      continue;
    }
    const std::vector<Row> moves = DeeperMoves(project, row);
    deeper.insert(deeper.end(), moves.begin(), moves.end());
  }
  SetRows(view, "deeper", deeper);
}

}  // namespace nightjar
