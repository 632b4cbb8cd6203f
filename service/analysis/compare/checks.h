#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/history/snapshot.h"
#include "analysis/judge/row.h"

// The checks before a number is quoted.
namespace nightjar {

// A change to the harness that the rules do not list yet.
struct SuspectedConfound {
  std::vector<std::string> harness_files;  // Or, for a synchronised step, empty.
  Place place;                             // The commit that touched them; else the window's last.
  std::vector<std::string> metrics;
  std::vector<std::string> scenarios;
};

// An identity of the rules that a nightly's values do not satisfy.
struct BrokenIdentity {
  BoundIdentity identity;
  Place place;
};

// Two places on the line, what landed between them, and what the checks found there.
struct Window : Landed {
  int kind = 0;
  Place pre;
  Place post;
  std::string testbed;
  int rows = 0;                            // Compared and banded.
  std::vector<const Confound*> confounds;  // Those that explain a row that moved.
  std::vector<SuspectedConfound> suspected;
  std::vector<BrokenIdentity> broken_identities;
  std::vector<SeriesId> beyond_belief;

  // True for a row of that series that was compared between this window's nightlies.
  bool Holds(const Row& row, const SeriesInfo& series) const {
    return row.compared && row.pre_place == pre && row.post_place == post && series.kind == kind &&
           series.testbed == testbed;
  }
};

Window MakeWindow(const Snapshot& snapshot, int kind, Place pre, Place post);

// The known confounds that landed in the window.
std::vector<const Confound*> ConfoundsIn(const Snapshot& snapshot, const Window& window);
bool Explains(const Confound& confound, const SeriesInfo& series, const Rules& rules);

// The series that must move with this one, if the rules name one and it has been reported.
std::optional<SeriesId> WitnessOf(const Catalog& catalog, SeriesId id);

// Fills in a row's witness from the row's own nightlies.
void ReadWitness(const Snapshot& snapshot, Row& row);

// The memory check, and improvements beyond belief: what a row shows by itself. Its witness must be filled in.
void CheckRow(const Snapshot& snapshot, Row& row);

// CheckRow, then confounds and identities, on the window's compared rows of banded series.
void CheckWindow(const Snapshot& snapshot, Window& window, std::span<Row* const> rows);

}  // namespace nightjar
