#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/history/catalog.h"
#include "analysis/history/column.h"
#include "analysis/history/schedule.h"
#include "model/commit_line.h"

namespace nightjar {

// All samples for one commit of the line, from any testbed.
struct Nightly {
  Place place;
  Time time = 0;         // Of its first run; lacking that, of its arrival or its commit.
  Time received_at = 0;  // Of its last upload.
  uint32_t kinds = 0;    // One bit for each kind that it holds.
  // The branch's own runs, and then what it inherits: the offered ones, less the scenarios that it measured itself.
  std::vector<SharedRun> runs;
  size_t own_runs = 0;
  std::vector<SharedRun> offered;  // Other branches' runs of this commit.

  bool IsInherited() const { return own_runs == 0; }
  bool HasKind(int kind) const { return (kinds >> kind & 1) != 0; }
};

// Keeps the first place whose PRs a change may affect.
inline void KeepFirst(std::optional<Place>& first, Place place) { first = std::min(place, first.value_or(place)); }

// The nightlies of one branch, stored by series so that a neighbour or a history is one search away.
class Timeline {
 public:
  // A comparison reads up to `points_ahead` points of a series after its post, so a new point changes that many more.
  explicit Timeline(int points_ahead) : points_ahead_(points_ahead) {}

  // These take effect with the next Refresh.
  void Add(SharedRun run) {
    may_know_machines_ = may_know_machines_ || !run->machine.empty();
    waiting_.push_back(std::move(run));
  }
  // Another branch's run, of a commit that is on the line.
  void Inherit(SharedRun run) {
    may_know_machines_ = may_know_machines_ || !run->machine.empty();
    offered_.push_back(std::move(run));
  }
  void Remove(const std::set<std::string>& digests, const Rules& rules);
  // Forgets every place, and every inherited run, after a line was rewritten.
  void Unplace();

  // Places the runs that the line now has. Returns the first place whose verdicts may have changed.
  std::optional<Place> Refresh(const CommitLine& line, const Catalog& catalog);

  const std::vector<Nightly>& Nightlies() const { return nightlies_; }
  const Nightly& At(NightlyIndex index) const { return nightlies_[index.value()]; }
  // One past the last nightly.
  NightlyIndex End() const { return NightlyIndex(static_cast<int>(nightlies_.size())); }
  std::span<const Nightly> Before(NightlyIndex index) const { return std::span(nightlies_).first(index.value()); }
  std::span<const Nightly> From(NightlyIndex index) const { return std::span(nightlies_).subspan(index.value()); }

  // The index of the first nightly that contains `place`; End() if none does.
  NightlyIndex IndexFrom(Place place) const;
  // The place of the nightly that comes `steps` before `index`.
  std::optional<Place> PlaceBefore(NightlyIndex index, int steps = 1) const;
  // How many nightlies of any testbed apart two places are: 1 for neighbours. A series counts by its Schedule.
  int Distance(Place earlier, Place later) const { return IndexFrom(later) - IndexFrom(earlier); }
  const Nightly* Find(Place place) const;

  // By testbed. Each has at least one nightly.
  const std::map<std::string, Schedule>& Schedules() const { return schedules_; }
  // Empty for a testbed that has no nightly on this branch.
  const Schedule& ScheduleOf(const std::string& testbed) const;
  // How many nightlies lie after one place, through another, on the testbed that has most there.
  int Elapsed(Place after, Place through) const;
  // Where the longest stretch of `steps` nightlies of one testbed begins, among those that hold `place`.
  Place EarliestReaching(Place place, int steps) const;

  // True if any other branch's run has been offered to it.
  bool Inherits() const;
  // False only if no run has named its machine.
  bool MayKnowMachines() const { return may_know_machines_; }
  // Empty for a series that no nightly of this branch has.
  const Column& operator[](SeriesId id) const { return id < columns_.size() ? columns_[id] : no_points_; }

  // Runs whose commit is not on the line.
  const std::vector<SharedRun>& Unplaced() const { return waiting_; }

  // True for a commit that was measured after a later one of its kind and testbed, as when a window is bisected.
  bool IsProbe(NightlyIndex index) const;
  // The same for one kind of it: a search may also land on another kind's nightly.
  bool IsProbe(NightlyIndex index, int kind) const;

 private:
  void SetSchedules(Nightly& nightly, Time committed, const Catalog& catalog);
  void ErasePoints(const Nightly& nightly);
  void SetPoints(const Nightly& nightly, const Catalog& catalog);
  void NotePointChanged(const Column& column, size_t index);
  void NoteNightlyChanged(const Nightly& nightly, const Rules& rules);

  int points_ahead_;
  std::vector<Nightly> nightlies_;
  std::vector<Column> columns_;
  Column no_points_;
  std::vector<SharedRun> waiting_;
  std::vector<SharedRun> offered_;
  std::map<std::string, Schedule> schedules_;
  Schedule no_nightlies_;
  bool may_know_machines_ = false;
  std::optional<Place> changed_from_;
};

}  // namespace nightjar
