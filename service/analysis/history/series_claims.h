#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analysis/history/catalog.h"
#include "base/copy_on_write.h"

namespace nightjar {

using ClaimId = uint32_t;

// A series as PR runs give it: a name and a testbed, with a unit and a direction that may be wrong.
struct SeriesClaim {
  // Of two runs, the lesser has the say: a trusted one, and then the earlier.
  using Rank = std::pair<bool, Time>;

  Series series;  // Under its canonical names.
  double divisor = 1;
  bool held = false;
  bool held_untrusted = false;
  std::optional<Rank> first;  // Among the runs that count.

  // As of the last Resolve.
  bool counted = false;
  std::optional<SeriesId> id;  // Empty unless it is counted, and has its series' unit.
  bool is_new_name = true;
};

// The series of all PR runs, kept apart from the catalog, which hears only of those that count and fit.
class SeriesClaims {
 public:
  // Both take a series under its canonical names.
  ClaimId Intern(Series series, const Rules& rules);
  std::optional<ClaimId> Find(const Series& series) const;
  // How many claims have the same scenario, backend and metric. With `counted_only`, among the runs that count.
  size_t CountNamesakes(const Series& series, bool counted_only) const;

  // Notes the claims of a run, which has a rank if it counts.
  void Hold(std::span<const ClaimId> claims, bool untrusted, std::optional<SeriesClaim::Rank> rank);
  // Forgets every Hold. What is not held again is dropped by the next Resolve.
  void ReleaseAll();
  void NightliesChanged() { stale_ = true; }

  // Gives the catalog the series that count, and takes from it those that no longer do. Returns the claims that
  // counted before, and now have another series or meaning.
  std::set<ClaimId> Resolve(CopyOnWrite<Catalog>& catalog);

  const SeriesClaim& operator[](ClaimId id) const { return claims_[id]; }
  // One more than the highest id.
  size_t Size() const { return claims_.size(); }

 private:
  using Meaning = std::pair<std::string, Direction>;  // A unit, and which way is better.

  struct Namesakes {
    std::vector<ClaimId> ids;
    Meaning meaning;
  };

  Meaning MeaningAmong(std::vector<ClaimId> ids) const;
  void DropUnheld();
  void ResolveName(Namesakes& namesakes, CopyOnWrite<Catalog>& catalog, std::set<ClaimId>& changed);

  std::deque<SeriesClaim> claims_;
  std::vector<ClaimId> free_;
  std::unordered_map<std::string, Namesakes> by_name_;
  bool stale_ = false;
};

// True unless nightlies have the series, on its testbed and in its unit. It has its canonical names.
bool IsNewName(const Series& series, const Catalog& catalog);

}  // namespace nightjar
