#pragma once

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "analysis/assess/project.h"
#include "formats/rules/rules_reader.h"

namespace nightjar {

// A project made from columns of simulated values. Commit N merges PR N + 1, and has night N of each column.
class SimulatedHistory {
 public:
  explicit SimulatedHistory(int commits, Rules rules = ReadRules("generic")) : project_(std::move(rules), {"main"}) {
    LineUpdate line;
    for (int place = 0; place < commits; ++place) line.steps.push_back({{.id = CommitId(place)}});
    project_.history().Advance(0, std::move(line));
    for (int place = 0; place < commits; ++place) {
      project_.history().AddPull(
          {.number = PrNumber(place + 1), .merged_at = 0, .merge_commit = CommitId(place), .base = "main"});
    }
  }

  // With a `stride` of 2, only every second commit has a nightly.
  SimulatedHistory& Add(const Series& series, const std::vector<double>& values, int stride = 1) {
    Results results{.series = {series}};
    for (size_t night = 0; night < values.size(); ++night) {
      results.runs.push_back({.commit = CommitId(night * stride), .samples = {{0, values[night]}}});
    }
    project_.history().AddResults(std::move(results));
    return *this;
  }

  // A further run of one commit. Runs count in the order that they are added in.
  SimulatedHistory& AddRun(int place, const std::vector<Series>& series, const std::vector<double>& values,
                           const std::string& machine = "") {
    Run run{.commit = CommitId(place), .time = ++runs_, .machine = machine};
    for (uint32_t i = 0; i < values.size(); ++i) run.samples.push_back({i, values[i]});
    project_.history().AddResults({series, {std::move(run)}});
    return *this;
  }

  SimulatedHistory& AddPrRun(int pr, const Series& series, double value) {
    project_.history().AddResults(
        {{series}, {{.commit = CommitId(1000 + pr), .time = 0, .pr = PrNumber(pr), .samples = {{0, value}}}}});
    return *this;
  }

  BranchView Publish() { return project_.Publish().front().view; }

 private:
  static std::string CommitId(size_t place) { return fmt::format("{:07x}{:033}", place + 1, 0); }

  Project project_;
  Time runs_ = 0;
};

}  // namespace nightjar
