#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/assess/verdicts.h"

namespace nightjar {

enum class TriageState { kRecovered, kAcknowledged, kOpen };

std::string_view Name(TriageState state);

// The regressed rows of one window, or of one PR's own run where the nightlies have not judged them.
struct Regression {
  TriageState state = TriageState::kRecovered;
  bool own_run = false;
  int pre = -1;
  int post = -1;
  Landed landed;
  std::vector<int> likely;
  std::vector<Row> rows;  // Those in `state`, worst first.
  const Acknowledgement* acknowledgement = nullptr;
};

// True if the series' last value through place `last` comes after the flagged `row`, and is back where that started.
bool HasRecovered(const Project& project, const Row& row, int last);

// The regressions that these PRs have, each once and newest first, as they stand with the nightlies through place
// `last`.
std::vector<Regression> FindRegressions(Verdicts& verdicts, std::span<const PullVerdict> pulls, int last);

// Those of the PRs that the latest `nightlies` through place `last` brought, or that wait for one.
std::vector<Regression> RecentRegressions(Verdicts& verdicts, int last, int nightlies);

// How far back summaries and the dashboard look for regressions that are still open.
inline constexpr int kRecentNightlies = 60;

// The acknowledgement that covers the PR's verdict as it now stands: its own, or that of a PR that shares a regression.
const Acknowledgement* StandingAcknowledgement(const Project& project, const PullVerdict& result);

// What acknowledging the PR now would cover. Throws ConflictError for a failure, or if there is nothing to accept.
Acknowledgement MakeAcknowledgement(const Project& project, const PullVerdict& result, std::string who, std::string why,
                                    Time now);

}  // namespace nightjar
