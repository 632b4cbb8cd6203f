#include "analysis/compare/machines.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/history/reduction.h"

namespace nightjar {
namespace {

// A machine that ran none of this many nightlies of a series is new to it.
constexpr size_t kRememberedNightlies = 50;
// Shards on a large pool of runners make many pairs.
constexpr size_t kMostChanges = 3;

// The rows that went from one machine to another.
struct Crossing {
  Place pre;  // Of one of them.
  Place post;
  bool is_new = true;
  bool moved = false;
};

using Crossings = std::map<std::pair<MachineKey, MachineKey>, Crossing>;

void NoteCrossing(const Column& column, const Row& row, Crossings& crossings) {
  const std::span<const MachineKey> machines = column.machines();
  const size_t post = column.From(*row.post_place);
  const MachineKey from = machines[column.From(*row.pre_place)];
  const MachineKey to = machines[post];
  if (from == to || from == kUnknownMachine || to == kUnknownMachine) return;
  Crossing& crossing = crossings.try_emplace({from, to}, Crossing{*row.pre_place, *row.post_place}).first->second;
  crossing.moved = crossing.moved || row.Moved();
  const std::span<const MachineKey> recent = machines.first(post).last(std::min(post, kRememberedNightlies));
  crossing.is_new = crossing.is_new && std::ranges::count(recent, to) == 0;
}

}  // namespace

MachineFindings CheckMachines(const Snapshot& snapshot, std::span<const Row> rows) {
  const Timeline& timeline = snapshot.timeline();
  if (!timeline.MayKnowMachines()) return {};
  Crossings crossings;
  std::map<Place, std::set<std::string>> rivals;
  for (const Row& row : rows) {
    const Column& column = timeline[row.series];
    if (!row.compared || column.machines().empty() || !snapshot.catalog()[row.series].band) continue;
    NoteCrossing(column, row, crossings);
    for (const Place place : {*row.pre_place, *row.post_place}) {
      const std::span<const Reading> readings = column.ReadingsAt(column.From(place));
      if (readings.empty()) continue;
      for (std::string& name : RivalMachines(timeline.Find(place)->runs, readings)) {
        rivals[place].insert(std::move(name));
      }
    }
  }
  MachineFindings findings;
  for (const auto& [keys, crossing] : crossings) {
    if (!crossing.is_new && !crossing.moved) continue;
    findings.changes.push_back({NameOfMachine(timeline.Find(crossing.pre)->runs, keys.first),
                                NameOfMachine(timeline.Find(crossing.post)->runs, keys.second), crossing.is_new});
  }
  std::stable_partition(findings.changes.begin(), findings.changes.end(), [](const auto& one) { return one.is_new; });
  findings.changes.resize(std::min(findings.changes.size(), kMostChanges));
  for (const auto& [place, names] : rivals) {
    findings.mixed.push_back({snapshot.CommitAt(place), {names.begin(), names.end()}});
  }
  return findings;
}

}  // namespace nightjar
