#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/history/project.h"
#include "analysis/judge/row.h"

// The checks before a number is quoted.
namespace nightjar {

// A change to the harness that the rules do not list yet.
struct SuspectedConfound {
  std::vector<std::string> harness_files;  // Or, for a synchronised step, empty.
  int place = 0;                           // The commit that touched them; else the window's last.
  std::vector<std::string> metrics;
  std::vector<std::string> scenarios;
};

// Two places on the line, what landed between them, and what the checks found there.
struct Window : Landed {
  int kind = 0;
  int pre = 0;
  int post = 0;
  int rows = 0;                            // Compared and banded.
  std::vector<const Confound*> confounds;  // Those that explain a row that moved.
  std::vector<SuspectedConfound> suspected;
  std::vector<std::string> broken_identities;  // Each as a clause.
  std::vector<SeriesId> beyond_belief;
};

Window MakeWindow(const Project& project, int kind, int pre, int post);

// The known confounds that landed in the window.
std::vector<const Confound*> ConfoundsIn(const Project& project, const Window& window);
bool Explains(const Confound& confound, const SeriesInfo& series, const Rules& rules);

// The series that must move with this one, if the rules name one and the project has it.
std::optional<SeriesId> WitnessOf(const Catalog& catalog, SeriesId id);

// Fills in a row's witness from the row's own nightlies.
void ReadWitness(const Project& project, Row& row);

// The memory check, and improvements beyond belief: what a row shows by itself. Its witness must be filled in.
void CheckRow(const Project& project, Row& row);

// CheckRow, then confounds and identities, on the window's compared rows of banded series.
void CheckWindow(const Project& project, Window& window, std::span<Row* const> rows);

}  // namespace nightjar
