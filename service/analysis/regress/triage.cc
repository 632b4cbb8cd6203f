#include "analysis/regress/triage.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/regress/acceptance.h"
#include "analysis/regress/recovery.h"
#include "analysis/regress/suspects.h"
#include "base/checkpoint.h"

namespace nightjar {
namespace {

// Keeps the rows of the most urgent state.
void AddRowInState(Regression& regression, const Row& row, TriageState state, const Acceptance& acceptance) {
  if (state < regression.state) return;
  if (state > regression.state) {
    regression.rows.clear();
    regression.state = state;
    regression.acknowledgement = acceptance.acknowledgement;
    regression.decision = acceptance.decision;
  }
  regression.rows.push_back(row);
}

// True if people blame a PR of the row's window, and none at `place`.
bool IsBlameElsewhere(const Snapshot& snapshot, const Row& row, Place place) {
  const auto is_blamed = [&](const PlacedPull* pull) { return IsBlamed(snapshot, pull->number, {&row, 1}); };
  return std::ranges::any_of(snapshot.pulls().Between(row.pre_place, *row.post_place), is_blamed) &&
         std::ranges::none_of(snapshot.pulls().Between(place - 1, place), is_blamed);
}

void FollowNightlies(const Snapshot& snapshot, const GapReader& read_gap, Regression& regression, Place last) {
  std::vector<Comeback> comebacks;
  for (const Row& row : regression.all_rows) {
    Checkpoint();
    if (auto comeback = FindComeback(snapshot, read_gap, row, last)) {
      if (comeback->reverted && IsBlameElsewhere(snapshot, row, *comeback->reverted)) comeback->reverted.reset();
      comebacks.push_back(*comeback);
      AddRowInState(regression, row, TriageState::kRecovered, {});
    } else {
      const Acceptance acceptance = AcceptanceOf(snapshot, row);
      AddRowInState(regression, row, acceptance.State(), acceptance);
    }
  }
  // A twin that has ended says nothing more of where the rest began.
  regression.pre = std::ranges::max(regression.rows, {}, &Row::pre_place).pre_place;
  regression.post = std::ranges::min(regression.rows, {}, &Row::post_place).post_place;
  regression.landed = snapshot.pulls().LandedBetween(regression.pre, *regression.post);
  if (regression.state == TriageState::kRecovered) regression.recovery = CreditRecovery(snapshot, comebacks);
}

// No nightly will show that it has ended, but a revert does.
void FollowOwnRun(const Snapshot& snapshot, Regression& regression, Place last) {
  const PrNumber pr = regression.landed.pulls.front();
  regression.likely = {pr};
  if (const auto revert = snapshot.RevertOf(pr); revert && revert->place <= last) {
    regression.rows = regression.all_rows;
    regression.recovery = {.pre = revert->place - 1, .post = revert->place, .revert = revert};
    if (revert->by) regression.recovery->fixed_by = {*revert->by};
    return;
  }
  for (const Row& row : regression.all_rows) {
    const Acceptance acceptance = AcceptanceOfOwnRun(snapshot, pr, row);
    AddRowInState(regression, row, acceptance.State(), acceptance);
  }
}

std::vector<std::string> OwnersOf(const Catalog& catalog, const std::vector<Row>& rows) {
  std::set<std::string> owners;
  for (const Row& row : rows) owners.insert(catalog[row.series].owners.begin(), catalog[row.series].owners.end());
  return {owners.begin(), owners.end()};
}

}  // namespace

Regression FollowRegression(const Snapshot& snapshot, const GapReader& read_gap, const Regression& step, Place last) {
  Checkpoint();
  Regression regression{.id = step.id,
                        .aliases = step.aliases,
                        .own_run = step.own_run,
                        .first_shown = step.first_shown,
                        .landed = step.landed,
                        .all_rows = step.all_rows,
                        .owners = OwnersOf(snapshot.catalog(), step.all_rows)};
  if (regression.own_run) {
    FollowOwnRun(snapshot, regression, last);
  } else {
    FollowNightlies(snapshot, read_gap, regression, last);
  }
  FindSuspects(snapshot, regression);
  return regression;
}

Regression StepOfOwnRun(PrNumber pr, std::vector<Row> rows) {
  return {
      .id = fmt::format("{}{}", kOwnRunIdPrefix, pr), .own_run = true, .landed = {{pr}}, .all_rows = std::move(rows)};
}

}  // namespace nightjar
