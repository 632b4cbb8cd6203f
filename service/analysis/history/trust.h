#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/pull_request.h"
#include "model/results.h"

// Which PR runs count. The PR token is in the hands of forks, so what it sends counts only as far as the forge bears it
// out.
namespace nightjar {

// Whether a PR run counts, or else why not.
enum class RunStanding : uint8_t {
  kCounts,
  kOtherUnit,   // It counts, but for the values whose unit is not that of their series.
  kNotPooled,   // It counts for its own PR, whose place in that week's pool another commit has.
  kSuperseded,  // It counts, but for the series that a trusted run of that PR and commit has too.
  kUndated,
  kUnknownPr,
  kNotHead,  // Its commit is not known to have been the head of the PR that it names.
  kLate,
};

// As the API gives it.
std::string_view Name(RunStanding standing);

// True if the forge does not bear the run out.
inline bool IsUnconfirmed(RunStanding standing) { return standing >= RunStanding::kUnknownPr; }

// How long a run may take to arrive: after its PR has ended, and after the time that it claims.
inline constexpr Time kUploadGraceSeconds = Time{6} * 3600;

// Of an untrusted run, as a run of `pull`, which is null if the forge does not know it.
RunStanding StandingIn(const PullRequest* pull, const Run& run);

// When it ran or, lacking that, arrived. Files on the command line and imports never arrived.
// An untrusted run's time is held close to its arrival, so that it cannot choose its week.
std::optional<Time> TimeOfPrRun(const Run& run);

}  // namespace nightjar
