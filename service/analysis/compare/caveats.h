#pragma once

#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "analysis/compare/checks.h"
#include "analysis/compare/machines.h"
#include "analysis/compare/unjudged_moves.h"

// What qualifies a comparison. report/present/wording.h has the sentence for each.

namespace nightjar {

// Some series have one thing in common.
struct SeriesCaveat {
  enum class Kind {
    kMissing,
    kNotCorroborated,  // Their witness did not move with them.
    kUnchecked,        // Their witness was not reported.
    kShortHistory,     // So the bands decided.
    kBorrowedNoise,
    kMachineSlow,
    kPreRoseToo,
    kTimerTick,
    kUncertainNight,
    kWithinNoise,  // For method B.
    kFamiliar,
    kRebound,
    kBaseMoved,  // For method C.
    kRecovered,
    kMuted,  // They left their bands, which counts for nothing.
    kFailedInBaseline,
    kTooFewNightlies,  // For method B.
  };

  Kind kind = Kind::kMissing;
  std::vector<SeriesId> series;
};

// A change to the harness that the rules list.
struct KnownConfound {
  const Confound* confound = nullptr;
};

// Each of these metrics stepped the same way in many scenarios at once.
struct SynchronisedSteps {
  std::set<std::string> metrics;
  std::set<size_t> scenario_counts;
};

struct SuspectData {
  std::vector<BrokenIdentity> broken_identities;
  std::vector<SeriesId> beyond_belief;
};

// A kind of nightly could not be compared across a PR.
struct UnjudgedKind {
  enum class Reason { kAwaited, kNoneBefore, kNoneAfter };

  Reason reason = Reason::kAwaited;
  int kind = 0;
  std::string testbed;
};

// The two nightlies of a diff are of different testbeds.
struct NoSharedTestbed {};

// Scenarios that went missing as others appeared, as entries of [renames]: old name, then new.
struct LikelyRenames {
  std::vector<std::pair<std::string, std::string>> entries;
};

// Why a PR is `unmapped`.
struct MergeCommitNotFound {
  std::string commit;  // Empty if none is known.
  bool ambiguous = false;
};

// A PR's own run is not of its last commit.
struct StaleOwnRun {
  std::string measured_commit;
  std::string head_commit;
};

// The clone lacks a PR's head, so its run is held against the last nightly before that run.
struct MergeBaseUnknown {
  std::string head_commit;
};

// An end of a range is on a side branch, and stands for the place where that left the line.
struct EndOnSideBranch {
  std::string label;
  Place place;
};

// A series has no nightly on the day that was asked about.
struct NotMeasuredThatDay {
  Time asked = 0;
  Time next = 0;
};

// A SuspectedConfound is one only if it has harness files; the others are summed up as SynchronisedSteps.
using Caveat =
    std::variant<SeriesCaveat, KnownConfound, SuspectedConfound, SynchronisedSteps, SuspectData, UnjudgedKind,
                 MergeCommitNotFound, StaleOwnRun, MergeBaseUnknown, EndOnSideBranch, NotMeasuredThatDay, MachineChange,
                 MixedMachines, NoSharedTestbed, LikelyRenames, WarningRises, ReturnedWorse, UnevenSamples>;

// True if one of them names a runner that is new.
bool NamesNewRunner(std::span<const Caveat> caveats);

// What the checks found in these windows and rows. Rows of info metrics are ignored.
std::vector<Caveat> CheckCaveats(const Snapshot& snapshot, std::span<const Window> windows, std::span<const Row> rows);

}  // namespace nightjar
