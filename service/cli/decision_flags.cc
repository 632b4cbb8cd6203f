#include "cli/decision_flags.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "analysis/review/decisions.h"
#include "base/error.h"

namespace nightjar {
namespace {

constexpr const char* kCommandLine = "the command line";

// Every flag is held against the same facts, so their order does not matter.
std::vector<TriageDecision> DecisionsOfFlags(const DecisionFlags& flags, const BranchView& branch) {
  using Kind = TriageDecision::Kind;
  const std::span branches(&branch, 1);
  const Catalog& catalog = branch.snapshot->catalog();
  std::vector<TriageDecision> decisions;
  const auto add = [&](const std::string& flag, const auto& values, const auto& decide) {
    for (const auto& value : values) {
      try {
        decisions.push_back(decide(value));
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", flag, error.what()));
      }
      decisions.back().who = kCommandLine;
      decisions.back().why = flag;
      decisions.back().order = std::ssize(decisions);
    }
  };
  const auto on_pull = [&](int pr, Kind kind) {
    return DecideOnPull(Assessor(branch).Assess(PrNumber(pr), Detail::kSummary), kind);
  };
  const auto on_regression = [&](const std::string& id, Kind kind) {
    return DecideOnRegression(RequireRegression(branches, id), kind);
  };
  add("--not-mine", flags.not_mine, [&](int pr) { return on_pull(pr, Kind::kNotMine); });
  add("--blame", flags.blamed, [&](int pr) { return on_pull(pr, Kind::kBlame); });
  add("--ack-regression", flags.acknowledged_regressions,
      [&](const auto& id) { return on_regression(id, Kind::kAcknowledge); });
  add("--dismiss", flags.dismissed, [&](const auto& id) { return on_regression(id, Kind::kDismiss); });
  add("--ack-row", flags.acknowledged_rows,
      [&](const auto& series) { return AcknowledgeRowsOfAnyRange(catalog, series); });
  add("--mute", flags.muted, [&](const auto& series) { return MuteSeries(branches, series, std::nullopt, Now()); });
  add("--retire", flags.retired, [&](const auto& series) { return RetireSeries(catalog, series); });
  return decisions;
}

}  // namespace

void DecisionFlags::AddTo(CLI::App& command) {
  const auto add = [&](const std::string& name, auto& target, const std::string& type, const std::string& help) {
    command.add_option(name, target, help)
        ->type_name(type)
        ->group("Decisions, each repeatable")
        ->allow_extra_args(false);
  };
  add("--ack", acknowledged, "N", "Take this PR's verdict as acknowledged");
  add("--not-mine", not_mine, "N", "Take this PR as not the cause of its regressions");
  add("--blame", blamed, "N", "Take this PR as their cause");
  add("--ack-regression", acknowledged_regressions, "ID", "Take this regression's cost as accepted");
  add("--dismiss", dismissed, "ID", "Take this regression as noise");
  add("--ack-row", acknowledged_rows, "SERIES", "Accept what these series lost from one end of a range to the other");
  add("--mute", muted, "SERIES", "Judge these series no more, from their open regressions on");
  add("--retire", retired, "SERIES", "Take these series as ended");
}

BranchView DecisionFlags::Publish(Project& project) const {
  for (const int pr : not_mine) {
    if (std::ranges::count(blamed, pr) > 0) {
      throw InputError(fmt::format("PR {} has both --not-mine and --blame; drop one", pr));
    }
  }
  for (const int pr : acknowledged) {
    project.history().Acknowledge({.pr = PrNumber(pr), .who = kCommandLine, .why = "--ack", .covers_all = true});
  }
  BranchView branch = project.Publish().front().view;
  std::vector<TriageDecision> decisions = DecisionsOfFlags(*this, branch);
  if (decisions.empty()) return branch;
  for (TriageDecision& decision : decisions) project.history().Decide(std::move(decision));
  return project.Publish().front().view;
}

}  // namespace nightjar
