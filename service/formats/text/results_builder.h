#pragma once

// formats/text: the steps that every reader shares. Bytes become UTF-8, and cells become numbers, dates and units. A
// reader then hands each value to a ResultsBuilder, which converts it to its base unit and gathers series and runs.

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/text/read_options.h"
#include "formats/text/units.h"
#include "model/results.h"

namespace nightjar {

// The metric of a benchmark's main timing.
inline constexpr std::string_view kTimeMetric = "time";
inline constexpr std::string_view kThroughputMetric = "throughput";
inline constexpr std::string_view kAllocatedBytesMetric = "allocated_bytes";
// Of a load test.
inline constexpr std::string_view kRequestRateMetric = "rps";
inline constexpr std::string_view kFailedRequestsMetric = "error_pct";

// The metric of a result that has only its unit to name it: time, size, throughput, or else "value".
std::string_view MetricOfUnit(std::string_view text);

// A series as a file writes it.
struct SeriesName {
  std::string_view scenario;
  std::string_view backend;
  std::string_view metric;
  std::string_view unit;
  Direction direction = Direction::kUnknown;  // Stated by the file; wins over what the unit implies.
  bool unit_implies_direction = true;
};

// Gathers what a reader finds, and applies the rules that all formats share: names, units, defaults and limits.
// Throws BadValue, for the reader to add the place, or LimitError.
class ResultsBuilder {
 public:
  // Where values in one unit go.
  struct Slot {
    uint32_t series = 0;
    double factor = 1;
  };

  explicit ResultsBuilder(const ReadOptions& options) : options_(options) {}

  const ReadOptions& options() const { return options_; }

  // Later values belong to this run; the options' defaults fill its gaps. Until the first call, they are the run.
  void SelectRun(RunDefaults run);

  // The same for a tool's file. `date` is used if the defaults have no time and it is an ISO 8601 time with a zone.
  void SelectToolRun(std::string_view date, std::string machine = {});

  // Goes back to the run of the defaults.
  void ForgetRun() { state_.run.reset(); }

  Slot FindSlot(const SeriesName& name);

  // `value` is finite.
  void Add(Slot slot, double value);

  // An absent, NaN or infinite value adds nothing.
  void Add(const SeriesName& name, std::optional<double> value);

  // Marks a benchmark as errored, once a run.
  void AddError(std::string_view scenario, std::string_view backend = {});

  void Warn(std::string_view text);

  // Leaves the builder empty, to be used again.
  Results Take();

 private:
  struct State {
    Results results;
    std::unordered_map<std::string, uint32_t> series_by_key;
    std::unordered_map<std::string, size_t> runs_by_key;
    std::unordered_map<uint32_t, size_t> last_errored_run;
    std::set<std::string> testbeds;
    std::vector<bool> direction_stated;
    std::vector<bool> series_of_pr_runs;
    std::vector<bool> pr_runs;
    std::optional<size_t> run;
    size_t name_bytes = 0;
    uint32_t likely_series = 0;  // Runs tend to list their series in one order.
  };

  const Unit& FindUnit(std::string_view text);
  uint32_t NewSeries(const SeriesName& name, const Unit& unit);
  uint32_t FindSeries(const SeriesName& name, const Unit& unit);
  bool IsLikely(const SeriesName& name, const Unit& unit) const;
  bool InPrRun() const { return state_.run && state_.pr_runs[*state_.run]; }
  void NoteTestbed(const std::string& testbed);
  size_t CurrentRun();

  const ReadOptions& options_;
  State state_;
  std::unordered_map<std::string, Unit> units_;
  const std::pair<const std::string, Unit>* last_unit_ = nullptr;
  std::string key_;  // Reused, so that a lookup allocates nothing.
};

}  // namespace nightjar
