#include "report/present/series_origins.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace nightjar {

void SeriesOrigins::Check(const Catalog& catalog, const Results& results, const std::string& file,
                          const std::function<bool(const Run&)>& is_nightly,
                          const std::function<void(const Series&)>& admit) {
  const FindRunWith find_run = [&](const SeriesTest& test) -> std::optional<std::string> {
    for (const auto& origin : by_run_) {
      if (std::ranges::any_of(origin.second, test)) return origin.first;
    }
    return earlier_ ? earlier_(test) : std::nullopt;
  };
  std::vector<bool> checked(results.series.size());
  size_t unchecked = checked.size();
  for (const Run& run : results.runs) {
    if (unchecked == 0 || !is_nightly(run)) continue;
    bool listed = false;
    for (const Sample& sample : run.samples) {
      if (checked[sample.series]) continue;
      checked[sample.series] = true;
      --unchecked;
      const Series& series = results.series[sample.series];
      RefuseConflicts(catalog, {&series, 1}, file, find_run);
      if (!catalog.WouldDefine(series)) continue;
      if (!std::exchange(listed, true)) {
        by_run_.emplace_back().first =
            fmt::format("{}, from {}", DescribeRun(RunName(run, results.series), run.commit), file);
      }
      by_run_.back().second.push_back(series);
      if (admit) admit(series);
    }
  }
}

}  // namespace nightjar
