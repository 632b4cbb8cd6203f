#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "analysis/history/pr_runs.h"

namespace nightjar {

// Looks series up in a list that is sorted by them. Ascending lookups need no search.
template <typename Entry>
class SeriesCursor {
 public:
  explicit SeriesCursor(std::span<const Entry> entries) : entries_(entries) {}

  const Entry* Find(SeriesId id) {
    const bool behind = next_ < entries_.size() && entries_[next_].series < id;
    if (behind || (next_ > 0 && entries_[next_ - 1].series >= id)) {
      next_ = std::ranges::lower_bound(entries_, id, {}, &Entry::series) - entries_.begin();
    }
    return next_ < entries_.size() && entries_[next_].series == id ? &entries_[next_++] : nullptr;
  }

 private:
  std::span<const Entry> entries_;
  size_t next_ = 0;
};

// Some PR runs, as they vote in a pool. One thread at a time.
class Voters {
 public:
  Voters(const Catalog& catalog, PrRuns::List runs);

  // One for each run that has the series and is not dead on it; or, if the rules say so, one for each PR. They are in
  // no order, may be reordered, and last until the next call.
  std::span<double> VotesOn(SeriesId id) { return Count(id, true); }
  // The same with zeros, for runs that another series has shown to be alive.
  std::span<double> AllVotesOn(SeriesId id) { return Count(id, false); }
  // The runs behind those votes.
  PrRuns::List RunsOn(SeriesId id);
  // The most votes that one PR has on any series.
  size_t MostVotesOfOne() const;

 private:
  struct Voter {
    const PrRun* run = nullptr;
    SeriesCursor<Sample> values;
    bool last_of_owner = false;
  };

  // A zero is a dead run, unless the series is banded in points, and so lives near zero.
  bool IsDead(const Sample& sample) const {
    if (sample.value != 0) return false;
    const std::optional<Band>& band = (*catalog_)[sample.series].band;
    return !band || !band->in_points;
  }
  std::span<double> Count(SeriesId id, bool only_live);

  const Catalog* catalog_;
  std::vector<Voter> voters_;  // By owner.
  std::vector<double> votes_;
};

// What a pool says of one series.
struct PoolMedian {
  int votes = 0;
  std::optional<double> median;  // Empty without votes.
  double scatter = 0;            // See ScatterOf.
};

// The standard deviation of votes, by their median absolute deviation, which a few regressions among them hardly move.
// Zero for too few. It reads only the first so many, and so stops changing as a week fills.
double ScatterOf(std::span<const double> votes);

// The votes of one week's runs, counted once for all its PRs. Each PR needs the median without its own few votes, so
// only the order statistics around the middle are kept.
class WeekPool {
 public:
  struct Tally {
    SeriesId series = 0;
    int votes = 0;
    size_t middle = 0;   // Where its order statistics begin.
    double scatter = 0;  // Only for a series that the learned judge decides.
  };

  WeekPool(const Catalog& catalog, const PrRuns::List& runs);

  // By series.
  std::span<const Tally> tallies() const { return tallies_; }
  bool CanLeaveOut(std::span<const double> own) const { return std::ssize(own) <= most_left_out_; }
  // `own` must be among the tally's votes, and few enough to leave out. It is reordered.
  PoolMedian Without(const Tally& tally, std::span<double> own) const;

 private:
  int FirstKept(int votes) const { return std::max(0, (votes - 1 - most_left_out_) / 2); }

  int most_left_out_ = 0;
  std::vector<Tally> tallies_;
  std::vector<double> middles_;
};

// Each week's pool, counted when it is first asked for. Copies share the weeks that have not changed since.
class WeekPools {
 public:
  // For the writer, whenever the runs of these weeks or the meaning of any series has changed.
  void Renew(const std::set<int64_t>& weeks);
  void RenewAll();

  // The week must have had a run. Any thread may ask, with the runs and the catalog of its snapshot.
  const WeekPool& At(int64_t week, const PrRuns& runs, const Catalog& catalog) const;

 private:
  struct Slot {
    std::once_flag counted;
    std::optional<WeekPool> pool;
  };

  SharedMap<int64_t, std::shared_ptr<Slot>> slots_;
};

}  // namespace nightjar
