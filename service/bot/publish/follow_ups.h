#pragma once

#include <optional>

#include "bot/publish/plan.h"

// What a PR's posts remember of its alarms, and the follow-ups that announce them. `posts` holds the PR's. No I/O.
namespace nightjar {

// The verdict of the last alarm that its comment, label or check may have shown. Empty if they never were red.
std::optional<Verdict> LastAlarm(const Posts& posts, PrNumber pr);

// True if an alarm for `alarmed` is over, and no regression is left to say how it ended.
bool IsWithdrawn(std::optional<Verdict> alarmed, const Assessment& assessment);

// Adds a follow-up for an alarm that is news, and corrects those whose alarm has ended. `comment_changes` is false
// while the PR's comment is left as it was.
void PlanFollowUps(const ReportContext& context, const Assessment& assessment, const Posts& posts, const Policy& policy,
                   bool comment_changes, Instant now, Plan& plan);

}  // namespace nightjar
