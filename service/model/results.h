#pragma once

// model: the facts, as plain values. A run holds samples of series for one commit; a PR names its merge commit; the
// commit line puts commits in order; the rules hold every number of the method. Readers and the store make these
// values, and `analysis` draws conclusions from them.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/time.h"
#include "model/numbers.h"

namespace nightjar {

// Which way is better.
enum class Direction : uint8_t { kUnknown, kHigher, kLower };

// "higher" or "lower"; empty if unknown.
std::optional<std::string_view> DirectionName(Direction direction);

// Readers give a benchmark that errored this metric, with value 1. The generic rules make it a failure counter.
inline constexpr std::string_view kErrorMetric = "benchmark_errors";

// One scenario, backend and metric, as a file names it: rules resolve aliases later.
struct Series {
  std::string scenario;  // Without a "[backend]" suffix.
  std::string backend;   // May be empty.
  std::string metric;
  std::string unit;  // The base unit of its dimension, such as "ns"; empty if the file gave none.
  Direction direction = Direction::kUnknown;
  std::string testbed;  // Empty in Results, where each run names its own. The catalog has a series for each testbed.
};

using SeriesTest = std::function<bool(const Series&)>;

// A key that is equal exactly when scenario, backend and metric are.
std::string SeriesKey(std::string_view scenario, std::string_view backend, std::string_view metric);
// The same; then a zero byte and the testbed, if there is one. People's decisions name series by it.
std::string KeyWithTestbed(const Series& series);

// "scenario[backend]@testbed", without the parts that are empty.
std::string ScenarioLabel(const Series& series);

// The scenario and the backend in "scenario[backend]". Empty if there is no such suffix. Where the backend is given,
// even as none, only a suffix that repeats it counts.
std::optional<std::pair<std::string_view, std::string_view>> SplitScenarioLabel(
    std::string_view label, std::optional<std::string_view> given_backend);

// For sources whose scenario may be a label, and whose backend may be left empty.
Series WithoutBackendSuffix(Series series);

struct Sample {
  uint32_t series = 0;  // An index into the series that go with the run.
  double value = 0;     // Finite. An absent value has no sample.

  friend bool operator==(const Sample&, const Sample&) = default;
};

// What one file says of one run. A series that occurs twice was repeated.
struct Run {
  std::string commit;  // Lower-case hex, 7 digits or more; empty only if the reader was told that none is needed.
  std::optional<Time> time;
  std::string id;
  std::string branch;
  std::optional<PrNumber> pr;
  std::vector<Sample> samples;
  Time received_at = 0;  // When the service stored it.
  std::string testbed;   // The user's name for results that are kept apart on purpose. Empty for the default one.
  std::string machine;   // The hardware that it happened to get, such as a CPU model. Empty if unknown.
  std::string digest;    // What the store knows it by. Empty for a run that is not from the store.
  bool machine_from_file = false;  // So release 0.1 would have stored this very run without it. Not kept in the store.
  bool pr_only = false;            // Its sender may not send nightlies, or is not known to have been allowed to.
  bool untrusted = false;          // The PR token sent it, so it may be anybody's.
};

// Runs never change once they are read, so everything that needs one shares it.
using SharedRun = std::shared_ptr<const Run>;

// The index of the tracked branch whose nightly `run` is: the first, if it names none. Empty for a PR run.
// A run of a branch's merge queue is that branch's, and so waits until its commit is on the line.
std::optional<size_t> NightlyBranchOf(const Run& run, const std::vector<std::string>& tracked);

// True for a run of a branch that a merge queue made, whose commit may never land.
bool IsOfMergeQueue(const Run& run);

// The content of one file or upload.
struct Results {
  std::vector<Series> series;
  std::vector<Run> runs;
  std::vector<std::string> warnings;
};

// Takes the runs that are no nightlies of `tracked` out of `results`. Each part keeps only the series that it measures.
Results TakePrRuns(Results& results, const std::vector<std::string>& tracked);

// What tells `run` from other runs of its commit: its id, else its time, else a digest of its content.
std::string RunName(const Run& run, const std::vector<Series>& series);

size_t CountSamples(std::span<const SharedRun> runs);

// The fewest digits that may stand for a commit.
inline constexpr size_t kShortestCommitPrefix = 7;

// True for 7 to 64 lower-case hexadecimal digits.
bool IsCommitPrefix(std::string_view text);

// True if one is a prefix of the other, and neither is empty.
bool SameCommit(std::string_view a, std::string_view b);

inline std::string_view ShortCommit(std::string_view commit) { return commit.substr(0, 8); }

}  // namespace nightjar
