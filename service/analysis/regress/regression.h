#pragma once

// analysis/regress: one step for the worse, from its first nightly to its end, whichever PRs it concerns.
// regressed_steps.h groups rows into steps. triage.h follows each: recovery.h finds where its series came back, and
// acceptance.h what people have accepted. suspects.h then clears PRs, and bisection.h and rerun.h say what to measure
// next. failure_episodes.h does the like for failure counters.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/history/reverts.h"
#include "analysis/history/snapshot.h"
#include "analysis/judge/row.h"

namespace nightjar {

// From least to most urgent.
enum class TriageState : uint8_t { kRecovered, kDismissed, kAcknowledged, kOpen };

// Why a PR of a regression's windows is no suspect. The first that applies counts.
enum class Cleared : uint8_t {
  kNotMine,
  kOtherWindow,  // It lies outside the overlap of the windows.
  kInertPaths,
  kBranchRun,  // Its own run is clean on the regressed series.
  kBlamedOther,
};

// What points to the PRs that a regression names. The first that applies counts.
enum class NamedBy : uint8_t { kPerson, kRevert, kBranchRun };

// As in JSON, such as "not-mine".
std::string_view Name(TriageState state);
std::string_view Name(Cleared cleared);
std::string_view Name(NamedBy named_by);
std::optional<TriageState> ParseTriageState(std::string_view name);

struct ClearedPull {
  PrNumber pr;
  Cleared why = Cleared::kNotMine;
  const TriageDecision* decision = nullptr;  // For kNotMine.
};

// Where the last of a regression's series came back.
struct Recovery {
  Place pre;  // The nightlies on either side.
  Place post;
  std::vector<PrNumber> fixed_by;  // The suspects of that window, or the revert alone.
  int other_commits = 0;           // Outside any PR, that share the credit.
  std::optional<Revert> revert;    // The last, if reverts of its changes alone ended it.
};

// One step for the worse: the regressed rows of a window, with those of twin scenarios and other testbeds whose windows
// overlap it. Or the regressed rows of one PR's own run, where the nightlies have not judged them. It points into its
// snapshot.
struct Regression {
  // It starts with the commit of the nightly that first showed it, which neither probes nor later nightlies change.
  // For an own run, "pr-12". Only letters, digits and dashes.
  std::string id;
  std::vector<std::string> aliases;  // The ids that its other windows would have alone. Each may once have been `id`.

  TriageState state = TriageState::kRecovered;
  bool own_run = false;
  std::optional<Place> pre, post;    // Of the overlap. Empty for an own run.
  std::optional<Place> first_shown;  // The nightly that gave it its id.
  Landed landed;                     // In the overlap.
  std::vector<Row> rows;             // Those in `state`, worst first.
  std::vector<Row> all_rows;         // Worst first.
  std::vector<std::string> owners;

  std::vector<PrNumber> likely;  // Their own runs show it.
  std::vector<PrNumber> suspects;
  std::vector<ClearedPull> cleared;    // Every other PR of its windows, ascending.
  std::vector<Place> suspect_commits;  // Those outside any PR that are not cleared.
  std::vector<PrNumber> named;         // They clear the others as kBlamedOther.
  std::optional<NamedBy> named_by;
  bool alarms = false;  // It is open, and has suspects, few enough to alarm them.

  // For kAcknowledged and kDismissed, one of these two says who and why.
  const Acknowledgement* acknowledgement = nullptr;
  const TriageDecision* decision = nullptr;
  std::optional<Recovery> recovery;  // For kRecovered.

  // No change to the code is left that could have caused it.
  bool PointsAtEnvironment() const { return !own_run && suspects.empty() && suspect_commits.empty() && named.empty(); }
  bool Suspects(PrNumber pr) const { return std::ranges::binary_search(suspects, pr); }
  // Null for a suspect, and for a PR of none of its windows.
  const ClearedPull* FindCleared(PrNumber pr) const {
    const auto found = std::ranges::lower_bound(cleared, pr, {}, &ClearedPull::pr);
    return found != cleared.end() && found->pr == pr ? &*found : nullptr;
  }
};

using Regressions = std::vector<std::shared_ptr<const Regression>>;

inline constexpr std::string_view kOwnRunIdPrefix = "pr-";

}  // namespace nightjar
