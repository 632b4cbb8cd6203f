#include "analysis/compare/caveats.h"

#include <algorithm>

namespace nightjar {
namespace {

void AddRowCaveats(const Snapshot& snapshot, std::span<const Row> rows, std::vector<Caveat>& caveats) {
  using Kind = SeriesCaveat::Kind;
  const auto add = [&](Kind kind, const auto& wanted) {
    SeriesCaveat caveat{kind};
    for (const Row& row : rows) {
      if (wanted(row) && snapshot.catalog()[row.series].Decides()) caveat.series.push_back(row.series);
    }
    if (!caveat.series.empty()) caveats.emplace_back(std::move(caveat));
  };
  const auto noted = [](Note note) { return [note](const Row& row) { return row.notes.Has(note); }; };
  const auto left_to_bands = [](const Row& row) { return row.notes.Has(Note::kShortHistory) && row.Moved(); };
  const auto banded_with = [](Note note) {
    return [note](const Row& row) { return row.notes.Has(note) && (IsFlagged(row.band) || IsFlagged(row.status)); };
  };
  add(Kind::kMissing, noted(Note::kMissing));
  add(Kind::kNotCorroborated, noted(Note::kNotCorroborated));
  add(Kind::kUnchecked, noted(Note::kUnchecked));
  add(Kind::kShortHistory, left_to_bands);
  add(Kind::kBorrowedNoise, banded_with(Note::kBorrowedNoise));
  add(Kind::kMachineSlow, banded_with(Note::kMachineSlow));
  add(Kind::kPreRoseToo, banded_with(Note::kPreRoseToo));
  add(Kind::kUncertainNight, noted(Note::kUncertainNight));
  add(Kind::kTimerTick, banded_with(Note::kTimerTick));
  add(Kind::kWithinNoise, banded_with(Note::kWithinNoise));
  add(Kind::kFamiliar, noted(Note::kFamiliar));
  add(Kind::kRebound, banded_with(Note::kRebound));
  add(Kind::kMuted, [](const Row& row) { return row.notes.Has(Note::kMuted) && IsFlagged(row.band); });
  add(Kind::kRecovered,
      [](const Row& row) { return row.status == Status::kClean && row.confirmation == Confirmation::kRecovered; });
}

}  // namespace

bool NamesNewRunner(std::span<const Caveat> caveats) {
  return std::ranges::any_of(caveats, [](const Caveat& caveat) {
    const auto* change = std::get_if<MachineChange>(&caveat);
    return change != nullptr && change->is_new;
  });
}

std::vector<Caveat> CheckCaveats(const Snapshot& snapshot, std::span<const Window> windows, std::span<const Row> rows) {
  std::vector<Caveat> caveats;
  MachineFindings machines = CheckMachines(snapshot, rows);
  std::ranges::move(machines.changes, std::back_inserter(caveats));
  std::ranges::move(machines.mixed, std::back_inserter(caveats));
  AddRowCaveats(snapshot, rows, caveats);
  SynchronisedSteps steps;
  SuspectData suspect;
  for (const Window& window : windows) {
    for (const Confound* confound : window.confounds) caveats.emplace_back(KnownConfound{confound});
    for (const SuspectedConfound& suspected : window.suspected) {
      if (suspected.harness_files.empty()) {
        steps.metrics.insert(suspected.metrics.begin(), suspected.metrics.end());
        steps.scenario_counts.insert(suspected.scenarios.size());
      } else {
        caveats.emplace_back(suspected);
      }
    }
    std::ranges::copy(window.broken_identities, std::back_inserter(suspect.broken_identities));
    std::ranges::copy(window.beyond_belief, std::back_inserter(suspect.beyond_belief));
  }
  if (!steps.metrics.empty()) caveats.emplace_back(std::move(steps));
  if (!suspect.broken_identities.empty() || !suspect.beyond_belief.empty()) caveats.emplace_back(std::move(suspect));
  return caveats;
}

}  // namespace nightjar
