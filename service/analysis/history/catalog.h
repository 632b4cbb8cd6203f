#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/text.h"
#include "model/results.h"
#include "model/rules.h"

namespace nightjar {

using SeriesId = uint32_t;

// A series under its canonical name, with what the rules say of it.
struct SeriesInfo : Series {
  int kind = 0;
  int group = 0;             // Shared by the series of one scenario and backend.
  std::optional<Band> band;  // Empty for an info metric and for a counter.
  const MetricRule* rule = nullptr;
  const CounterRule* counter = nullptr;
  // Differences are held against its band, so its values are converted to the rule's unit as they come in.
  bool kept_in_rule_unit = false;

  bool Quoted() const { return rule == nullptr || rule->quoted; }
  bool NeitherWayIsBetter() const { return rule != nullptr && AnyGlobMatches(rule->info_in, scenario); }
  bool Decides() const { return band || counter != nullptr; }
  // The results' unit, else the rules'.
  const std::string& Unit() const {
    return rule != nullptr && (unit.empty() || (kept_in_rule_unit && unit == rule->base_unit)) ? rule->unit : unit;
  }
  // How many of `given` make one of the rule's unit; 1 unless readers convert that unit to `given`.
  double RuleUnitIn(std::string_view given) const {
    return rule != nullptr && given == rule->base_unit ? rule->unit_size : 1;
  }
};

// An identity of the rules, with the series of one group in place of names. For a product, the last is the result.
struct BoundIdentity {
  const Identity* identity = nullptr;
  std::vector<SeriesId> series;
};

// Why a series cannot join the one that is known under its name.
struct SeriesConflict {
  enum class Kind { kUnit, kDirection };

  Kind kind = Kind::kUnit;
  Series given;
  std::string known_unit;
  Direction known_direction = Direction::kUnknown;
};

// Every series of a repository. Ids depend on the order of arrival, so whatever is shown follows Sorted().
class Catalog {
 public:
  explicit Catalog(const Rules& rules) : rules_(&rules) {}

  SeriesId Intern(const Series& series);
  // The id that Intern would give, if it would change nothing.
  std::optional<SeriesId> FindUnchanged(const Series& series) const;
  // Forgets what only withdrawn runs said: a series, its unit or its direction. `in_force` is what the others say.
  void Restate(const std::vector<Series>& in_force);
  bool NeedsRefresh() const { return stale_; }
  // Brings the sorted lists and identities up to date. True if a known series has changed its meaning.
  bool Refresh();

  std::optional<SeriesConflict> Conflict(const Series& series) const;

  std::optional<SeriesId> Find(std::string_view scenario, std::string_view backend, std::string_view metric) const;
  // The same, by the names that results gave.
  std::optional<SeriesId> FindReported(const Series& series) const;
  // The series of the same scenario and backend that has `metric`.
  std::optional<SeriesId> Sibling(SeriesId id, std::string_view metric) const;

  const SeriesInfo& operator[](SeriesId id) const { return series_[id]; }
  const Rules& rules() const { return *rules_; }
  // One more than the highest id.
  size_t Size() const { return series_.size(); }

  // By scenario, backend and metric, without those that are never quoted.
  const std::vector<SeriesId>& Sorted() const { return sorted_; }
  const std::vector<SeriesId>& SortedDeciding() const { return sorted_deciding_; }
  const std::vector<SeriesId>& SortedCounters() const { return sorted_counters_; }
  bool Before(SeriesId a, SeriesId b) const;

  const std::vector<SeriesId>& Group(int group) const { return groups_[group].series; }
  const std::vector<BoundIdentity>& Identities(int group) const { return groups_[group].identities; }

 private:
  struct SeriesGroup {
    std::vector<SeriesId> series;
    std::vector<BoundIdentity> identities;
  };

  void Classify(SeriesInfo& info) const;
  void BindIdentities(SeriesGroup& group) const;

  const Rules* rules_;
  std::deque<SeriesInfo> series_;
  std::vector<Direction> reported_;
  std::unordered_map<std::string, SeriesId> ids_;
  std::unordered_map<std::string, int> group_ids_;
  std::vector<SeriesGroup> groups_;
  std::vector<SeriesId> sorted_, sorted_deciding_, sorted_counters_;
  bool stale_ = false;
  bool redefined_ = false;
};

}  // namespace nightjar
