#include "bot/facts/pr_allowance.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/error.h"

namespace nightjar {
namespace {

constexpr size_t kRunsInUpload = 1000;
constexpr size_t kPullsInUpload = 250;
constexpr size_t kRunsOfPull = 2000;
constexpr size_t kRunsOfCommit = 250;
constexpr size_t kUnconfirmedRuns = 4000;
constexpr size_t kNewNameBytes = 500;
constexpr size_t kNamesakes = 100;
constexpr size_t kNoLimit = std::numeric_limits<size_t>::max();

RunUsage OfPull(const PrTokenLimits& limits) { return {kRunsOfPull, limits.pull_bytes, limits.pull_new_names}; }
RunUsage OfCommit(const PrTokenLimits& limits) { return {kRunsOfCommit, limits.pull_bytes / 4, kNoLimit}; }
RunUsage OfRepository(const PrTokenLimits& limits) {
  return {kNoLimit, limits.repository_bytes, limits.pull_new_names * 5};
}
RunUsage OfUnconfirmed(const PrTokenLimits& limits) {
  return {kUnconfirmedRuns, limits.pull_bytes / 2, limits.pull_new_names * 2};
}

struct Resource {
  size_t RunUsage::*amount;
  std::string_view words;
};
constexpr std::array<Resource, 3> kResources = {{{&RunUsage::runs, "runs"},
                                                 {&RunUsage::bytes, "bytes of runs"},
                                                 {&RunUsage::new_names, "series that no nightly has"}}};

// An upload that adds nothing of a resource is never refused for it.
bool GrowsPast(const UsageChange& change, const Resource& resource, size_t limit) {
  return change.after.*resource.amount > std::max(limit, change.before.*resource.amount);
}

// Such as "250 runs", for the first limit that is passed.
std::optional<std::string> LimitPassed(const UsageChange& change, const RunUsage& limit) {
  for (const Resource& resource : kResources) {
    const size_t most = limit.*resource.amount;
    if (GrowsPast(change, resource, most)) return fmt::format("{} {}", most, resource.words);
  }
  return std::nullopt;
}

RunUsage Half(const RunUsage& limit) { return {limit.runs / 2, limit.bytes / 2, limit.new_names / 2}; }

void RefusePastPulls(const UploadWeight& weight, const PrTokenLimits& limits) {
  for (const auto& [number, change] : weight.pulls) {
    if (const auto limit = LimitPassed(change, OfPull(limits))) {
      throw LimitError(
          fmt::format("the PR token may store {} for one PR, and PR {} would have more; `runs?pr={}` "
                      "lists its runs, and retracting some makes room; a wider suite needs a higher limits.pr_names or "
                      "limits.pr_mb",
                      *limit, number, number));
    }
  }
  for (const auto& [key, change] : weight.commits) {
    if (const auto limit = LimitPassed(change, OfCommit(limits))) {
      throw LimitError(fmt::format("the PR token may store {} for one commit, and {} of PR {} would have more", *limit,
                                   ShortCommit(key.second), key.first));
    }
  }
}

// The last quarter is kept for real PRs that hold at most a tenth of their own allowance.
void RefusePastRepository(const UploadWeight& weight, const PrTokenLimits& limits) {
  for (const Resource& resource : kResources) {
    const size_t limit = OfRepository(limits).*resource.amount;
    const auto holds_little = [&](const auto& pull) {
      return pull.second.after.*resource.amount <= OfPull(limits).*resource.amount / 10;
    };
    const bool modest = weight.may_be_confirmed && std::ranges::all_of(weight.pulls, holds_little);
    if (!GrowsPast(weight.repository, resource, modest ? limit : limit - limit / 4)) continue;
    throw LimitError(fmt::format(
        "the PR token may store {} {} in this repository, and the last quarter is kept for PRs that hold little; "
        "retract runs, set pr_runs_days or raise the limit",
        limit, resource.words));
  }
}

}  // namespace

void RefuseLargeUpload(const Results& untrusted) {
  if (untrusted.runs.size() > kRunsInUpload) {
    throw LimitError(fmt::format("the PR token may send {} runs at once; split the file", kRunsInUpload));
  }
  std::set<std::optional<PrNumber>> numbers;
  for (const Run& run : untrusted.runs) numbers.insert(run.pr);
  if (numbers.size() > kPullsInUpload) {
    throw LimitError(fmt::format("the PR token may send runs of {} PRs at once; split the file", kPullsInUpload));
  }
}

void RefusePastAllowance(const UploadWeight& weight, const PrTokenLimits& limits) {
  if (weight.longest_new_name > kNewNameBytes) {
    throw LimitError(fmt::format(
        "a series that no nightly has may have {} bytes in its scenario, backend, metric, testbed and unit together",
        kNewNameBytes));
  }
  if (weight.most_namesakes >= kNamesakes) {
    throw LimitError(fmt::format("PR runs may give one name {} testbeds, units and directions", kNamesakes));
  }
  RefusePastPulls(weight, limits);
  RefusePastRepository(weight, limits);
  const RunUsage room = weight.may_be_confirmed ? OfUnconfirmed(limits) : Half(OfUnconfirmed(limits));
  if (const auto limit = LimitPassed(weight.unconfirmed, room)) {
    throw NotYetConfirmedError(fmt::format(
        "the forge has not shown these commits as heads of open PRs, and there is room for only {} of that kind; send "
        "it again once the service has heard of the push",
        *limit));
  }
}

bool IsCrowded(const RunUsage& unconfirmed, const PrTokenLimits& limits) {
  return LimitPassed({{}, unconfirmed}, Half(Half(OfUnconfirmed(limits)))).has_value();
}

}  // namespace nightjar
