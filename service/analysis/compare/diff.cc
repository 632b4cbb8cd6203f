#include "analysis/compare/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/compare/caveats.h"
#include "analysis/compare/counters.h"
#include "analysis/compare/noise.h"
#include "analysis/judge/bands.h"
#include "base/error.h"
#include "base/stages.h"
#include "base/text.h"

namespace nightjar {

const Nightly& NightlyAt(const Project& project, int place) {
  if (const Nightly* nightly = project.timeline().Find(place)) return *nightly;
  const std::vector<Nightly>& nightlies = project.timeline().Nightlies();
  const int next = project.timeline().CountBefore(place);
  std::vector<std::string> nearest;
  for (const int index : {next - 1, next}) {
    if (index < 0 || index >= std::ssize(nightlies)) continue;
    const Nightly& nightly = nightlies[index];
    nearest.push_back(fmt::format("{} ({}, {} {})", project.CommitAt(nightly.place), FormatDate(nightly.time),
                                  Counted(std::abs(nightly.place - place), "commit"),
                                  index < next ? "earlier" : "later"));
  }
  throw NotFoundError(fmt::format("no nightly measured {}; {}", ShortCommit(project.CommitAt(place)),
                                  nearest.empty()
                                      ? "the branch has none at all"
                                      : fmt::format("the nearest measured: {}", fmt::join(nearest, " and "))));
}

Diff CompareNightlies(const Project& project, int a, int b) {
  const StageTimer timer(Stage::kCompare);
  NightlyAt(project, a);
  NightlyAt(project, b);
  const Catalog& catalog = project.catalog();
  Diff diff{.a = a, .b = b};
  for (const SeriesId id : catalog.Sorted()) {
    const auto pre = project.timeline()[id].At(a);
    const auto post = project.timeline()[id].At(b);
    if (!pre && !post) continue;
    Row row = pre && post ? CompareValues(id, catalog[id], *pre, *post) : Row{.series = id, .pre = pre, .post = post};
    if (!row.compared && catalog[id].counter != nullptr && catalog[id].counter->zero_if_ran) continue;
    if (!row.compared) row.notes.Add(pre ? Note::kMissing : Note::kNew);
    row.pre_place = a;
    row.post_place = b;
    diff.rows.push_back(row);
  }
  std::vector<Row*> banded;
  for (Row& row : diff.rows) {
    if (!row.compared || !catalog[row.series].band) continue;
    ReadWitness(project, row);
    if (row.Moved()) row.usual_pct = UsualNoiseBefore(project, row.series, std::max(a, b));
    banded.push_back(&row);
  }
  Window window = MakeWindow(project, 0, std::min(a, b), std::max(a, b));
  CheckWindow(project, window, banded);
  diff.landed = window;
  diff.warnings = CheckCaveats(project, {&window, 1}, diff.rows);
  diff.failures = FailuresBetween(project, b, b);
  for (Failure& failure : diff.failures) {
    failure.preexisting = project.timeline()[failure.series].At(a).value_or(0) != 0;
  }
  if (a != b) {
    for (Failure& failure : FailuresBetween(project, a, a)) diff.failures.push_back(std::move(failure));
  }
  diff.counters_reported = CountersReported(project, b, b);
  return diff;
}

}  // namespace nightjar
