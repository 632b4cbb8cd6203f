#include "formats/text/results_builder.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/text/bad_value.h"
#include "formats/text/fields.h"

namespace nightjar {
namespace {

// Each line break or tab becomes one space, together with the indentation around it.
std::string WithoutLineBreaks(std::string_view name) {
  static const RE2 line_break(R"( *[\t\r\n][ \t\r\n]*)");
  std::string joined(name);
  RE2::GlobalReplace(&joined, line_break, " ");
  return joined;
}

}  // namespace

std::string_view MetricOfUnit(std::string_view text) {
  const Unit unit = ParseUnit(text);
  if (unit.base == "ns") return kTimeMetric;
  if (unit.base == "B") return "size";
  return unit.direction == Direction::kHigher ? kThroughputMetric : "value";
}

void ResultsBuilder::SelectRun(RunDefaults run) {
  const RunDefaults& defaults = options_.defaults;
  if (run.commit.empty()) run.commit = ReadCommit(defaults.commit);
  if (!run.time) run.time = defaults.time;
  if (run.id.empty()) run.id = defaults.id;
  if (run.branch.empty()) run.branch = defaults.branch;
  if (!run.pr) run.pr = defaults.pr;
  if (run.testbed.empty()) run.testbed = defaults.testbed;
  const bool machine_from_file = !run.machine.empty();
  if (!machine_from_file) run.machine = defaults.machine;
  if (run.commit.empty() && options_.needs_commit) {
    throw BadValue(
        "no commit is named; give it as COMMIT=FILE, or give the folder of files that are each named by one, or use "
        "--commit or ?commit= when uploading");
  }
  CheckName("run", run.id);
  CheckName("branch", run.branch);
  CheckName("testbed", run.testbed);
  CheckName("machine", run.machine);
  key_.clear();
  fmt::format_to(std::back_inserter(key_), "{}\n{}\n{}\n{}\n{}\n{}\n{}", run.commit,
                 run.time.value_or(std::numeric_limits<Time>::min()), run.id, run.branch, run.pr.value_or(PrNumber()),
                 run.testbed, run.machine);
  std::vector<Run>& runs = state_.results.runs;
  const auto [found, is_new] = state_.runs_by_key.try_emplace(key_, runs.size());
  state_.run = found->second;
  if (!is_new) return;
  // A run costs as much memory as a series, so a limit on those bounds these too.
  const size_t max_runs = std::max<size_t>(options_.max_series, 100'000);
  if (runs.size() >= max_runs) {
    throw LimitError(fmt::format("{}: more than {} runs; split the file", options_.name, max_runs));
  }
  NoteTestbed(run.testbed);
  const size_t likely_size = runs.empty() ? 0 : runs.back().samples.size();
  runs.push_back({std::move(run.commit), run.time, std::move(run.id), std::move(run.branch), run.pr});
  runs.back().testbed = std::move(run.testbed);
  runs.back().machine = std::move(run.machine);
  runs.back().machine_from_file = machine_from_file;
  runs.back().samples.reserve(likely_size);
  state_.pr_runs.push_back(options_.is_pr_run && options_.is_pr_run(runs.back()));
}

void ResultsBuilder::NoteTestbed(const std::string& testbed) {
  // Each has series of its own.
  constexpr size_t kMaxTestbeds = 100;
  state_.testbeds.insert(testbed);
  if (state_.testbeds.size() <= kMaxTestbeds) return;
  throw LimitError(fmt::format("{}: more than {} testbeds; the hardware that a run happened to get is its machine",
                               options_.name, kMaxTestbeds));
}

void ResultsBuilder::SelectToolRun(std::string_view date, std::string machine) {
  const bool has_zone = date.find_first_of("Z+-", std::string_view("2026-05-04").size()) != std::string_view::npos;
  SelectRun(
      {.time = options_.defaults.time || !has_zone ? std::nullopt : ParseIsoTime(date), .machine = std::move(machine)});
}

size_t ResultsBuilder::CurrentRun() {
  if (!state_.run) SelectRun({});
  return state_.run.value_or(0);
}

const Unit& ResultsBuilder::FindUnit(std::string_view text) {
  if (last_unit_ != nullptr && last_unit_->first == text) return last_unit_->second;
  key_ = text;
  auto found = units_.find(key_);
  if (found == units_.end()) {
    CheckName("unit", text);
    constexpr size_t kMaxRemembered = 1000;
    if (units_.size() >= kMaxRemembered) units_.clear();
    found = units_.emplace(key_, ParseUnit(text)).first;
  }
  last_unit_ = &*found;
  return found->second;
}

uint32_t ResultsBuilder::NewSeries(const SeriesName& name, const Unit& unit) {
  if (name.scenario.empty()) throw BadValue("the scenario has no name");
  if (name.metric.empty()) throw BadValue("the metric has no name");
  CheckName("scenario", name.scenario);
  CheckName("backend", name.backend);
  CheckName("metric", name.metric);
  std::vector<Series>& series = state_.results.series;
  if (series.size() >= options_.max_series) {
    throw LimitError(fmt::format("{}: more than {} series", options_.name, options_.max_series));
  }
  // A short file can spell many long names, as each of its scenarios goes with each of its metrics.
  state_.name_bytes += name.scenario.size() + name.backend.size() + name.metric.size() + unit.base.size();
  if (state_.name_bytes > options_.max_name_bytes) {
    throw LimitError(
        fmt::format("{}: the names of its series come to more than {} bytes", options_.name, options_.max_name_bytes));
  }
  series.push_back({std::string(name.scenario), std::string(name.backend), std::string(name.metric), unit.base,
                    name.unit_implies_direction ? ImpliedDirection(name.metric, unit) : Direction::kUnknown});
  state_.direction_stated.push_back(false);
  state_.series_of_pr_runs.push_back(InPrRun());
  return series.size() - 1;
}

bool ResultsBuilder::IsLikely(const SeriesName& name, const Unit& unit) const {
  const uint32_t index = state_.likely_series;
  if (index >= state_.results.series.size() || state_.series_of_pr_runs[index] != InPrRun()) return false;
  const Series& likely = state_.results.series[index];
  if (likely.metric != name.metric || likely.scenario != name.scenario || likely.backend != name.backend) return false;
  const Direction stated = state_.direction_stated[index] ? likely.direction : Direction::kUnknown;
  return !InPrRun() || (likely.unit == unit.base && stated == name.direction);
}

uint32_t ResultsBuilder::FindSeries(const SeriesName& name, const Unit& unit) {
  if (IsLikely(name, unit)) return state_.likely_series;
  key_.assign(name.scenario).append(1, '\0').append(name.backend).append(1, '\0').append(name.metric);
  if (InPrRun()) {
    key_.append(1, '\0').append(unit.base).append(1, '\0').append(DirectionName(name.direction).value_or(""));
  }
  const auto found = state_.series_by_key.find(key_);
  if (found != state_.series_by_key.end()) return found->second;
  if (key_.find_first_of("\t\r\n") == std::string::npos) {
    return state_.series_by_key.emplace(key_, NewSeries(name, unit)).first->second;
  }
  const std::string scenario = WithoutLineBreaks(name.scenario);
  const std::string backend = WithoutLineBreaks(name.backend);
  const std::string metric = WithoutLineBreaks(name.metric);
  return FindSeries({scenario, backend, metric, name.unit, name.direction, name.unit_implies_direction}, unit);
}

ResultsBuilder::Slot ResultsBuilder::FindSlot(const SeriesName& name) {
  const Unit& unit = FindUnit(name.unit);
  const uint32_t index = FindSeries(name, unit);
  state_.likely_series = index + 1;
  Series& series = state_.results.series[index];
  const auto label = [&] { return fmt::format("{} of {}", Quoted(series.metric), Quoted(ScenarioLabel(series))); };
  if (series.unit != unit.base) {
    throw BadValue(fmt::format("{} has the unit {} here, which does not convert to its earlier unit {}", label(),
                               Quoted(name.unit), Quoted(series.unit)));
  }
  if (name.direction != Direction::kUnknown) {
    if (state_.direction_stated[index] && series.direction != name.direction) {
      throw BadValue(fmt::format("{} had the opposite direction earlier", label()));
    }
    series.direction = name.direction;
    state_.direction_stated[index] = true;
  }
  return {index, unit.factor};
}

void ResultsBuilder::Add(Slot slot, double value) {
  const double converted = value * slot.factor;
  if (!std::isfinite(converted)) throw BadValue(fmt::format("{} is too large to convert to its base unit", value));
  const size_t run = CurrentRun();
  // Set in place: copying a Sample that was just put together stalls the processor.
  Sample& sample = state_.results.runs[run].samples.emplace_back();
  sample.series = slot.series;
  sample.value = converted;
}

void ResultsBuilder::Add(const SeriesName& name, std::optional<double> value) {
  if (value && std::isfinite(*value)) Add(FindSlot(name), *value);
}

void ResultsBuilder::AddError(std::string_view scenario, std::string_view backend) {
  const Slot slot =
      FindSlot({.scenario = scenario, .backend = backend, .metric = kErrorMetric, .direction = Direction::kLower});
  const size_t run = CurrentRun() + 1;
  if (std::exchange(state_.last_errored_run[slot.series], run) != run) Add(slot, 1);
}

void ResultsBuilder::Warn(std::string_view text) {
  constexpr size_t kMaxWarnings = 20;
  std::vector<std::string>& warnings = state_.results.warnings;
  if (warnings.size() > kMaxWarnings) return;
  std::string warning =
      fmt::format("{}: {}", options_.name, warnings.size() < kMaxWarnings ? text : "further warnings are left out");
  if (std::count(warnings.begin(), warnings.end(), warning) == 0) warnings.push_back(std::move(warning));
}

Results ResultsBuilder::Take() {
  // Shrinking copies, which for a huge run costs more memory than it saves.
  constexpr size_t kMaxShrunk = 1 << 20;
  for (Run& run : state_.results.runs) {
    if (run.samples.size() <= kMaxShrunk) run.samples.shrink_to_fit();
  }
  return std::exchange(state_, {}).results;
}

}  // namespace nightjar
