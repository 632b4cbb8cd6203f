#pragma once

// analysis/judge: whether a change in one series is bad. A Row holds the two sides of a comparison, and bands.h gives
// it a band from fixed limits. A Judge (judge.h) then sets its status. The learned judge works on logarithms, in four
// steps. It takes out what machines did (machine_offsets.h, suite_level.h). It finds past levels by binary
// segmentation, and tests the step with Student's t after each further run (noise_model.h, looks.h, step_search.h). It
// sets a bar from the suite's earlier findings that faded, as a tolerance limit (alarm_bar.h). And it decides
// (decision.h). drift.h finds changes that are too slow or too small for any one step. branch_judge.h judges a PR's own
// run.

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/history/catalog.h"
#include "model/status.h"

namespace nightjar {

enum class Note : uint8_t {
  kMissing,
  kNew,
  kCrossKind,
  kStaleHead,
  kSmallPool,
  kFewNightlies,
  kNotCorroborated,
  kUnchecked,
  kConfound,
  kHarnessChanged,
  kSynchronisedStep,
  kSuspect,
  kShortHistory,
  kMachineSlow,
  kRebound,
  kFamiliar,
  kMuted,
  kBelowMinChange,
  kBorrowedNoise,
  kNewMachine,
  kPreRoseToo,
  kTimerTick,
  kWithinNoise,
  kUncertainNight,
  kAccepted,
  kNotInNightlies,
  kNoBaseline,
  kCommonInSuite,
  kBaseMoved,
};

class Notes {
 public:
  void Add(Note note) { bits_ |= 1U << static_cast<int>(note); }
  void Add(Notes others) { bits_ |= others.bits_; }
  bool Empty() const { return bits_ == 0; }
  bool Has(Note note) const { return (bits_ >> static_cast<int>(note) & 1) != 0; }
  std::vector<std::string_view> Names() const;

 private:
  uint32_t bits_ = 0;
};

// Which side of a row has no nightly of its kind.
enum class Fallback : uint8_t { kNone, kPre, kPost };

// What an unconfirmed finding waits for.
struct Wait {
  int nightlies = 0;  // So many more at that level would probably confirm it.
  // On so many of the nights on the suite's record, a finding as strong faded. Zero if that is not what holds it back.
  int faded_nights = 0;
  int record_nights = 0;
};

// One series on the two sides of a comparison. In method C, pre is the baseline, such as the pool's median, and post is
// the head.
struct Row {
  SeriesId series = 0;
  std::optional<Place> pre_place, post_place;  // Empty where the side is no nightly.
  std::optional<double> pre, post, delta_pct, delta_abs;
  Status band = Status::kNoData;
  Status status = Status::kNoData;
  bool compared = false;  // Both sides are this series' own.
  bool improved = false;  // It earns credit.
  Fallback fallback = Fallback::kNone;
  Notes notes;
  int pool_size = 0;
  std::optional<double> usual_pct;
  std::optional<double> net_usual_pct;  // The learned judge's, without spikes and the machine's part.
  std::optional<double> baseline;       // The learned judge's, for a row that stood out.
  std::optional<double> level;          // Where it puts the series from post on, less the machine's part.
  std::optional<Wait> wait;
  std::optional<Confirmation> confirmation;
  std::optional<double> witness_pre, witness_post;

  bool Moved() const { return IsFlagged(status) || improved; }
  bool Unchanged() const { return status == Status::kClean && !improved; }
};

// kSummary keeps only the rows that moved or are missing. All else is the same.
enum class Detail { kSummary, kFull };

// A failure counter that is not zero.
struct Failure {
  SeriesId series = 0;
  std::string commit;
  double value = 0;
  bool preexisting = false;
  bool in_own_run = false;
  std::optional<Place> zero_at;  // A nightly that had the PR, and this counter still at zero.

  // It first shows in the first reading that has the PR.
  bool IsNew() const { return !preexisting && !zero_at; }
};

}  // namespace nightjar
