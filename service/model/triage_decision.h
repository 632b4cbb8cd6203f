#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/acknowledgement.h"

namespace nightjar {

// A person's word on a regression, a PR or some series. It is a fact like any other, until it is withdrawn.
// The acknowledgement of a PR's verdict is older, and has a type of its own.
struct TriageDecision {
  enum class Kind : uint8_t {
    kAcknowledge,     // A regression's cost is accepted.
    kAcknowledgeRow,  // The same for rows of method B.
    kDismiss,         // A regression is noise, or comes from the environment.
    kNotMine,
    kBlame,
    kMute,
    kRetire,
  };

  Kind kind = Kind::kAcknowledge;
  // What it is about, such as "PR 12", a regression's id or the name of series. It replaces an earlier decision of the
  // same kind and subject.
  std::string subject;
  std::string who;
  std::string why;
  Time at = 0;
  int64_t order = 0;  // Higher for a later one, as `at` is known to the second only.

  std::optional<PrNumber> pr;  // For kNotMine and kBlame.
  // For the first three kinds, the window that was meant. Commits outlast a force-push and a bisection, which places
  // and ids of series do not. Both are empty for a PR's own run, which has `pr`, and for rows of any range.
  std::string pre_commit;
  std::string post_commit;
  // The series. For kNotMine and kBlame, none stands for every regression of the PR.
  std::vector<AcceptedChange> changes;
  std::optional<Time> since, until;  // Of a mute.

  friend bool operator==(const TriageDecision&, const TriageDecision&) = default;
};

}  // namespace nightjar
