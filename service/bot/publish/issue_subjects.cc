#include "bot/publish/issue_subjects.h"

#include <algorithm>

#include "analysis/regress/probes.h"
#include "bot/publish/policy.h"
#include "report/present/wording.h"

namespace nightjar {
namespace {

std::string MarkOfRow(const Snapshot& snapshot, const Row& row) {
  return ContentHash(SeriesLabel(snapshot.catalog()[row.series]));
}

}  // namespace

std::string SeriesMarkOf(const Snapshot& snapshot, const Regression& regression) {
  return MarkOfRow(snapshot, regression.rows.front());
}

std::shared_ptr<const Regression> FindSuccessor(Assessor& assessor, std::string_view id,
                                                const std::string& series_mark) {
  const Snapshot& snapshot = assessor.snapshot();
  const CommitLocation location = snapshot.line().Find(id.substr(0, id.find('-')));
  if (!location.OnLine()) return nullptr;
  const auto holds_it = [&](const Row& row) {
    // The window as it was before any probe.
    const SearchSpan span = SpanAround(snapshot, row);
    const Column& column = snapshot.timeline()[row.series];
    return column.places()[span.first] < location.place && location.place <= column.places()[span.last] &&
           MarkOfRow(snapshot, row) == series_mark;
  };
  const NightlyIndex gap = snapshot.timeline().IndexFrom(*location.place);
  const NightlyIndex first = gap - std::min(gap.value(), kRecentNightlies);
  for (auto& regression : assessor.NightlyRegressionsBetween(first, gap + kRecentNightlies)) {
    if (std::ranges::any_of(regression->all_rows, holds_it)) return std::move(regression);
  }
  return nullptr;
}

}  // namespace nightjar
