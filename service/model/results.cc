#include "model/results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "base/crypto.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr std::string_view kMergeQueuePrefix = "gh-readonly-queue/";

// A backend is a word; "[10]" and "[a=1]" are a benchmark's parameters.
bool IsBackendName(std::string_view text) {
  const auto letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto allowed = [&](char c) { return letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '-' || c == '.'; };
  return !text.empty() && letter(text.front()) && std::all_of(text.begin(), text.end(), allowed);
}

void DropUnmeasuredSeries(Results& results) {
  std::vector<std::optional<uint32_t>> moved_to(results.series.size());
  std::vector<Series> measured;
  for (Run& run : results.runs) {
    for (Sample& sample : run.samples) {
      std::optional<uint32_t>& index = moved_to[sample.series];
      if (!index) {
        index = measured.size();
        measured.push_back(std::move(results.series[sample.series]));
      }
      sample.series = *index;
    }
  }
  results.series = std::move(measured);
}

}  // namespace

std::optional<std::string_view> DirectionName(Direction direction) {
  if (direction == Direction::kUnknown) return std::nullopt;
  return direction == Direction::kHigher ? "higher" : "lower";
}

std::string SeriesKey(std::string_view scenario, std::string_view backend, std::string_view metric) {
  std::string key;
  key.reserve(scenario.size() + backend.size() + metric.size() + 2);
  return key.append(scenario).append(1, '\0').append(backend).append(1, '\0').append(metric);
}

std::string KeyWithTestbed(const Series& series) {
  std::string key = SeriesKey(series.scenario, series.backend, series.metric);
  if (!series.testbed.empty()) key.append(1, '\0').append(series.testbed);
  return key;
}

std::string ScenarioLabel(const Series& series) {
  std::string label = series.backend.empty() ? series.scenario : fmt::format("{}[{}]", series.scenario, series.backend);
  if (!series.testbed.empty()) label.append("@").append(series.testbed);
  return label;
}

std::optional<std::pair<std::string_view, std::string_view>> SplitScenarioLabel(
    std::string_view label, std::optional<std::string_view> given_backend) {
  const size_t open = label.ends_with(']') ? label.rfind('[') : 0;
  if (open == 0 || open == std::string_view::npos) return std::nullopt;
  const std::string_view suffix = label.substr(open + 1, label.size() - open - 2);
  const bool is_backend = given_backend ? !suffix.empty() && suffix == *given_backend : IsBackendName(suffix);
  if (!is_backend) return std::nullopt;
  return std::pair(Trim(label.substr(0, open)), suffix);
}

Series WithoutBackendSuffix(Series series) {
  const std::string label = series.scenario;
  const auto given = series.backend.empty() ? std::nullopt : std::optional<std::string_view>(series.backend);
  if (const auto split = SplitScenarioLabel(label, given)) std::tie(series.scenario, series.backend) = *split;
  return series;
}

std::string RunName(const Run& run, const std::vector<Series>& series) {
  if (!run.id.empty()) return run.id;
  if (run.time) return FormatTime(*run.time);
  std::vector<std::string> lines;
  lines.reserve(run.samples.size());
  for (const Sample& sample : run.samples) {
    const Series& of = series[sample.series];
    lines.push_back(fmt::format("{} {}", SeriesKey(of.scenario, of.backend, of.metric), sample.value));
  }
  std::sort(lines.begin(), lines.end());
  return "content-" + Sha256(fmt::format("{}", fmt::join(lines, "\n"))).substr(0, 16);
}

std::optional<size_t> NightlyBranchOf(const Run& run, const std::vector<std::string>& tracked) {
  if (run.pr) return std::nullopt;
  if (run.branch.empty()) return 0;
  const bool queued = IsOfMergeQueue(run) && !run.pr_only;
  const auto found = std::ranges::find_if(tracked, [&](const std::string& branch) {
    return run.branch == branch || (queued && run.branch.starts_with(fmt::format("{}{}/", kMergeQueuePrefix, branch)));
  });
  return found == tracked.end() ? std::nullopt : std::optional<size_t>(found - tracked.begin());
}

Results TakePrRuns(Results& results, const std::vector<std::string>& tracked) {
  Results taken;
  for (Run& run : std::exchange(results.runs, {})) {
    (NightlyBranchOf(run, tracked) ? results : taken).runs.push_back(std::move(run));
  }
  if (taken.runs.empty()) return taken;
  taken.series = results.runs.empty() ? std::move(results.series) : results.series;
  DropUnmeasuredSeries(results);
  DropUnmeasuredSeries(taken);
  return taken;
}

bool IsOfMergeQueue(const Run& run) { return run.branch.starts_with(kMergeQueuePrefix); }

size_t CountSamples(std::span<const SharedRun> runs) {
  size_t count = 0;
  for (const SharedRun& run : runs) count += run->samples.size();
  return count;
}

bool IsCommitPrefix(std::string_view text) {
  if (text.size() < kShortestCommitPrefix || text.size() > 64) return false;
  // Counted without a branch: in a hash, digits and letters alternate at random.
  size_t hex = 0;
  for (const char c : text) hex += size_t{c >= '0' && c <= '9'} + size_t{c >= 'a' && c <= 'f'};
  return hex == text.size();
}

bool SameCommit(std::string_view a, std::string_view b) {
  return !a.empty() && !b.empty() && (a.starts_with(b) || b.starts_with(a));
}

}  // namespace nightjar
