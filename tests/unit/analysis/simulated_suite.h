#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "analysis/simulated_history.h"
#include "analysis/simulated_series.h"
#include "support/world.h"

namespace nightjar {

using SimulatedColumns = std::vector<std::vector<double>>;

// Each series has its own noise around the same levels.
inline SimulatedColumns ColumnsAround(int series, const std::vector<double>& levels, double noise_pct,
                                      unsigned seed = 2) {
  SimulatedNoise noise(seed);
  SimulatedColumns columns(series);
  for (auto& values : columns) values = noise.Around(levels, noise_pct);
  return columns;
}

// Multiplies the values from night `first` on.
inline void StepFrom(std::vector<double>& values, size_t first, double factor) {
  for (size_t night = first; night < values.size(); ++night) values[night] *= factor;
}

// Timings that all ran every night, with one PR a night, under the generic rules and whatever `rules` adds.
class SimulatedSuite {
 public:
  // `machines` is empty, or names one for each night.
  explicit SimulatedSuite(const SimulatedColumns& columns, const std::string& rules = "",
                          Direction better = Direction::kLower, const std::vector<std::string>& machines = {})
      : history_(static_cast<int>(columns.front().size()), RulesFrom(rules.empty() ? "generic" : rules)) {
    for (size_t i = 0; i < columns.size(); ++i) {
      series_.push_back({.scenario = fmt::format("s{:04}", i), .metric = "time", .unit = "ns", .direction = better});
    }
    for (size_t night = 0; night < columns.front().size(); ++night) {
      std::vector<double> values;
      for (const auto& column : columns) values.push_back(column[night]);
      history_.AddRun(static_cast<int>(night), series_, values, machines.empty() ? "" : machines[night]);
    }
  }

  // Of the first so many series.
  SimulatedSuite& Rerun(int night, const std::vector<double>& values, const std::string& machine = "") {
    history_.AddRun(night, series_, values, machine);
    assessor_.reset();
    return *this;
  }

  Assessor& assessor() { return assessor_ ? *assessor_ : assessor_.emplace(history_.Publish()); }

  // Of the PR that this night is the first to contain.
  Assessment At(size_t night) { return assessor().Assess(PrNumber(static_cast<int>(night) + 1), Detail::kFull); }
  Row RowAt(size_t night, size_t series = 0) { return At(night).adjacent->rows.at(series); }
  int CountAt(size_t night, Status status) {
    const Assessment assessment = At(night);
    return static_cast<int>(std::ranges::count(assessment.adjacent->rows, status, &Row::status));
  }

 private:
  SimulatedHistory history_;
  std::vector<Series> series_;
  std::optional<Assessor> assessor_;
};

}  // namespace nightjar
