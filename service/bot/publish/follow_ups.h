#pragma once

#include <optional>

#include "bot/publish/plan.h"

// What a PR's posts remember of its alarms, and the follow-ups that announce them. `posts` holds the PR's. No I/O.
namespace nightjar {

// The verdict of the last alarm that its comment, label or check may have shown. Empty if they never were red.
std::optional<Verdict> LastAlarm(const Posts& posts, PrNumber pr);

// True if an alarm for `alarmed` is over, and no regression is left to say how it ended.
bool IsWithdrawn(std::optional<Verdict> alarmed, const Assessment& assessment);

// What has changed since the PR's posts were written. Each implies those before it.
enum class PullChange { kNothing, kConclusion, kComment };

// Adds a follow-up for an alarm that is news, and corrects those whose alarm has ended.
void PlanFollowUps(const ReportContext& context, const Assessment& assessment, const Posts& posts, const Policy& policy,
                   PullChange change, Instant now, Plan& plan);

}  // namespace nightjar
