#pragma once

// report/present: puts what `analysis` concluded into words. A Presenter fills a View with finished markdown, and a
// Mustache template lays it out. Users' text is escaped here and nowhere later. Nothing in this folder decides anything
// about a PR.

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/assess/assessor.h"
#include "analysis/compare/series_drift.h"
#include "analysis/judge/bands.h"
#include "base/checkpoint.h"
#include "report/present/links.h"
#include "report/present/view.h"
#include "report/present/wording.h"

namespace nightjar {

// The most PRs that are linked in a sentence, and in a table's cell.
inline constexpr size_t kPullsInSentence = 12;
inline constexpr size_t kPullsInCell = 8;

// Turns the parts that many reports share into views and markdown. No list is longer than `most`.
struct Presenter {
  const Snapshot& snapshot;
  const Links& links;
  size_t most = std::numeric_limits<size_t>::max();
  std::vector<PrNumber> foremost = {};  // A list of PRs that must be cut keeps these first.
  bool red = true;                      // If not, a regressed row has the icon of a watch.

  // The same, but its lists keep the PRs that the regressions name, then the likely ones, then their suspects.
  Presenter Favouring(std::span<const Regression* const> regressions, std::span<const PrNumber> likely = {}) const;
  Presenter Favouring(const Regression& regression) const;
  // With that PR's regressions, and red only if it is alarmed.
  Presenter For(const Assessment& assessment) const;
  // With the regressions whose post lies from `first` through `last`.
  Presenter Between(Assessor& assessor, Place first, Place last) const;

  // "[`1a2b3c4d`](…) (2026-05-04)"
  std::string NightlyLink(Place place) const;
  // With `total`, `numbers` are only the likeliest of so many.
  std::string PullLinks(const std::vector<PrNumber>& numbers, size_t at_most = kPullsInSentence,
                        std::optional<size_t> total = std::nullopt) const;
  // The PR that reverts, or else the commit.
  std::string RevertLink(const Revert& revert) const;
  // What gets the credit. Empty if nothing landed that could.
  std::string FixLinks(const Recovery& recovery) const;
  // "3 PRs and 1 other commit"
  static std::string CountLanded(size_t pulls, int other_commits, std::string_view noun = "PR");

  static std::string CountOthers(const Others& others) {
    return CountLanded(others.PullCount(), others.OtherCommits(), "other PR");
  }

  static View OfVerdict(Verdict verdict);
  // The same, with "alarm", and an icon that is red only then.
  static View OfVerdict(const Assessment& assessment);
  View OfSeries(SeriesId id) const;
  View OfRow(const Row& row) const;
  // What moved, the suspects, who was cleared and why, and how it ended. docs/templates.md lists the names.
  View OfRegression(const Regression& regression) const;

  // How it ended: "ended_at", "ended_by_revert" and "ended_with", which are empty while it lasts.
  View OfEnd(const FailureEpisode& episode) const;

  // Each sets the list `key`, and "KEY_left_out" to the number of items that did not fit.
  void SetRows(View& view, const std::string& key, std::span<const Row> rows) const;
  // These rows also have "sparkline" and "sparkline_range". For `through`, see TrendOf.
  void SetLeadingRows(View& view, const std::string& key, std::span<const Row> rows,
                      std::optional<Place> through = std::nullopt) const;
  void SetSparkline(View& view, const Row& row, std::optional<Place> through) const;
  void SetFailures(View& view, std::span<const Failure> failures) const;
  void SetPulls(View& view, const std::string& key, std::span<const PrNumber> numbers) const;
  void SetRegressions(View& view, const std::string& key, std::span<const Regression> regressions) const;
  void SetDrifts(View& view, std::span<const SeriesDrift> drifts) const;
  void SetPullTable(View& view, std::span<const Assessment> pulls) const;
  void SetCaveats(View& view, const std::vector<std::string>& warnings, std::span<const Window> windows = {}) const;

  // Sets "suspects", "runs", "last_run" and "again".
  static void SetProbe(View& view, const NextProbe& probe);

  template <typename Items, typename Make>
  void SetList(View& view, const std::string& key, const Items& items, Make make) const {
    std::vector<View> views;
    for (const auto& item : items) {
      if (views.size() == most) break;
      views.push_back(make(item));
      Checkpoint(views.back().Values().size() * kBytesOfViewValue);
    }
    view.Count(key + "_left_out", std::size(items) - views.size());
    view.List(key, std::move(views));
  }
};

}  // namespace nightjar
