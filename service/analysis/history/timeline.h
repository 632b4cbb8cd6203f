#pragma once

#include <optional>
#include <vector>

#include "analysis/history/catalog.h"
#include "model/commit_line.h"

namespace nightjar {

// All samples for one commit of the line.
struct Nightly {
  int place = 0;
  Time time = 0;         // Of its first run; lacking that, of its arrival or its commit.
  Time received_at = 0;  // Of its last upload.
  uint32_t kinds = 0;    // One bit for each kind that it holds.
  std::vector<const Run*> runs;
  std::vector<Time> kind_times;  // Of its first run of each kind that it holds.

  bool HasKind(int kind) const { return (kinds >> kind & 1) != 0; }
};

// One series over the nightlies that have it, in the order of the line.
struct Column {
  std::vector<int> places;
  std::vector<double> values;

  // What was last worked out from them, as the next question is likely to be the same or near it.
  struct UsualNoise {
    size_t before = 0;
    Direction better = Direction::kUnknown;
    std::optional<double> pct;
  };
  mutable UsualNoise last_noise;
  mutable size_t last_found = 0;

  // The index of the first point at `place` or later.
  size_t From(int place) const;
  std::optional<double> At(int place) const;
};

// The nightlies of one branch, stored by series so that a neighbour or a history is one search away.
class Timeline {
 public:
  // `run` must outlive the timeline. It shows after the next Refresh.
  void Add(const Run* run) { waiting_.push_back(run); }
  // Forgets every place, for a line that was rewritten.
  void Unplace();
  // Places the runs that the line now has. Returns the first place whose verdicts may have changed.
  std::optional<int> Refresh(const CommitLine& line, const Catalog& catalog, const Rules& rules);

  const std::vector<Nightly>& Nightlies() const { return nightlies_; }
  // The number of nightlies before `place`: the index of the first that contains it.
  int CountBefore(int place) const;
  const Nightly* Find(int place) const;
  bool HasKind(int kind) const { return (kinds_ >> kind & 1) != 0; }
  const Column& operator[](SeriesId id) const { return columns_[id]; }

  // Runs whose commit is not on the line.
  const std::vector<const Run*>& Unplaced() const { return waiting_; }

  // True for a commit that was measured after a later one of its kind, as when a window is bisected.
  bool IsProbe(int index) const;
  // The same for one kind of it: a search may also land on another kind's nightly.
  bool IsProbe(int index, int kind) const;

 private:
  int Reduce(Nightly& nightly, const CommitLine& line, const Catalog& catalog, const Rules& rules);

  std::vector<Nightly> nightlies_;
  std::vector<Column> columns_;
  std::vector<const Run*> waiting_;
  uint32_t kinds_ = 0;
};

}  // namespace nightjar
