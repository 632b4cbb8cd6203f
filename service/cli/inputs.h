#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/assess/project.h"
#include "cli/decision_flags.h"
#include "formats/results_reader.h"
#include "git/shared_repository.h"
#include "report/answers/query.h"
#include "warehouse/settings.h"

namespace CLI {
class App;
}

namespace nightjar {

// How to read results files, for every command that takes them.
struct ReadingFlags {
  std::string input_format;
  TableHints hints;
  std::string testbed;  // These two are for results that name none.
  std::string machine;

  void AddTo(CLI::App& command);
  ReadOptions For(const std::string& file) const {
    return {.name = file, .format = input_format, .defaults = {.testbed = testbed, .machine = machine}, .hints = hints};
  }
};

// The commit, branch, PR, id and time of results that name none. ReadRunDefaults reads them.
void AddFillInFlags(CLI::App& command, Query& fill_ins);

// A ClickHouse table to read results from.
struct WarehouseFlags {
  WarehouseSettings settings;
  std::string since;

  void AddTo(CLI::App& command);
  bool Given() const { return !settings.url.empty(); }
  Results Read() const;
};

// The facts that an analysis command is given.
struct InputFlags {
  std::string git = ".";
  std::string branch;
  std::vector<std::string> results;
  std::vector<std::string> pr_results;
  std::string data_branch;
  std::string prs;
  std::string rules;
  DecisionFlags decisions;
  ReadingFlags reading;
  bool testbed_selects = false;  // --testbed picks one from the results, and names them only if they have none.
  WarehouseFlags warehouse;

  void AddTo(CLI::App& command);
};

struct LoadedProject {
  std::shared_ptr<SharedRepository> repository;
  std::optional<std::string> origin_url;
  std::unique_ptr<Project> project;
  BranchView branch;
  std::vector<std::string> warnings;  // The readers'.
};

// Reads the clone and the files. Throws InputError.
LoadedProject LoadProject(const InputFlags& flags);

}  // namespace nightjar
