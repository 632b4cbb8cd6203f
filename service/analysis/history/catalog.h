#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/history/series_info.h"
#include "analysis/history/series_list.h"
#include "model/triage_decision.h"

namespace nightjar {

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

// True if values in the one unit cannot stand beside values in the other. Either may be empty.
bool UnitsClash(std::string_view a, std::string_view b);

// Every series of a repository. Ids depend on the order of arrival, so whatever is shown follows Sorted().
// Each testbed has series of its own, but those that share a name also share the unit and direction that results gave.
// Nightlies alone give those. PR runs give them only to a name that no nightly has, and only until one has it.
class Catalog {
 public:
  explicit Catalog(const Rules& rules) : rules_(&rules) {}

  // For a nightly's series.
  SeriesId Intern(const Series& series);
  // The id that Intern would give, if it would change nothing.
  std::optional<SeriesId> FindUnchanged(const Series& series) const;
  // True if Intern would bring the name, or its unit or direction.
  bool WouldDefine(const Series& series) const;
  // Forgets what only withdrawn nightlies said: a series, its unit or its direction. `in_force` is what the others say.
  void Restate(const std::vector<Series>& in_force);
  bool NeedsRefresh() const { return stale_; }
  // Brings the sorted lists and identities up to date. True if a known series has changed its meaning.
  bool Refresh();

  // Under the names that the rules give it. The next two take such a series.
  Series Canonical(Series series) const;
  // The unit that nightlies give its name, which may be empty. None if no nightly has the name.
  std::optional<std::string> UnitInNightlies(const Series& series) const;
  // Unless a nightly has the name, the series' unit and direction replace any earlier ones.
  SeriesId InternForPrRuns(Series series);
  // The series that no nightly has.
  const std::set<SeriesId>& OnlyInPrRuns() const { return only_in_pr_runs_; }
  // Drops one of those. Its id is used again, as nothing that is kept of nightlies can hold it.
  void ForgetPrSeries(SeriesId id);

  // Mutes and retires the series that these decisions name, now or once they appear, in place of any earlier ones.
  void FollowDecisions(const std::vector<TriageDecision>& decisions);

  // Hands every series to one judge, whatever the rules say, as a backtest does.
  void SetJudge(JudgeKind judge);

  // With what nightlies have given.
  std::optional<SeriesConflict> Conflict(const Series& series) const;

  std::optional<SeriesId> Find(std::string_view scenario, std::string_view backend, std::string_view metric,
                               std::string_view testbed = {}) const;
  // The series of the same scenario, backend and testbed that has `metric`.
  std::optional<SeriesId> Sibling(SeriesId id, std::string_view metric) const;

  const SeriesInfo& operator[](SeriesId id) const { return series_[id]; }
  const Rules& rules() const { return *rules_; }
  // One more than the highest id.
  size_t Size() const { return series_.size(); }
  // True if a series is of a testbed other than the default one.
  bool HasTestbeds() const { return has_testbeds_; }

  // By scenario, backend, testbed and metric, without those that are never quoted.
  const SeriesList& Sorted() const { return sorted_; }
  const SeriesList& SortedDeciding() const { return sorted_deciding_; }
  const SeriesList& SortedCounters() const { return sorted_counters_; }
  // Those whose metric has a `warn_pct`.
  const SeriesList& SortedWarning() const { return sorted_warning_; }
  bool Before(SeriesId a, SeriesId b) const;

  const std::vector<SeriesId>& Group(int group) const { return groups_[group].series; }
  const std::vector<BoundIdentity>& Identities(int group) const { return groups_[group].identities; }

 private:
  struct SeriesGroup {
    std::vector<SeriesId> series;
    std::vector<BoundIdentity> identities;
  };

  // The series of one name, on each of its testbeds.
  struct Namesakes {
    std::vector<SeriesId> ids;  // At least one.
    Direction reported = Direction::kUnknown;
    bool in_nightlies = false;
  };

  // What people have said of a series, on top of the rules.
  struct Decided {
    std::optional<Mute> mute;
    bool retired = false;
  };

  SeriesInfo Define(Series series, int group) const;
  SeriesId Add(Namesakes& namesakes, Series series);
  // Null unless a nightly has the name.
  const Namesakes* FindInNightlies(const Series& reported) const;
  bool AddsMeaning(const Namesakes& known, const Series& series) const;
  std::optional<SeriesId> OnTestbed(const Namesakes& namesakes, std::string_view testbed) const;
  // True if that changed anything.
  bool Redefine(Namesakes& namesakes, const std::string& unit, Direction reported);
  void BindIdentities(SeriesGroup& group) const;

  const Rules* rules_;
  std::deque<SeriesInfo> series_;
  std::unordered_map<std::string, Namesakes> by_name_;
  std::unordered_map<std::string, int> group_ids_;
  std::unordered_map<std::string, Decided> decided_;  // By KeyWithTestbed.
  std::vector<SeriesGroup> groups_;
  std::set<SeriesId> only_in_pr_runs_;
  std::vector<SeriesId> free_ids_;
  std::vector<int> free_groups_;
  SeriesList sorted_, sorted_deciding_, sorted_counters_, sorted_warning_;
  bool has_testbeds_ = false;
  bool stale_ = false;
  bool redefined_ = false;
};

}  // namespace nightjar
