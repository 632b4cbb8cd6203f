#pragma once

#include <string>
#include <vector>

#include "formats/results_reader.h"
#include "model/results.h"

namespace nightjar {

// A file of results, and the commit that its argument or its name gives it.
struct ResultsFile {
  std::string path;
  std::string revision;
  bool pr_runs = false;
  Results results;
};

// `argument` is a file, COMMIT=FILE, or a folder of files named by commit, such as asv's. Reads none of them.
// Returns warnings. Throws InputError.
[[nodiscard]] std::vector<std::string> AddResultsFiles(const std::string& argument, bool pr_runs,
                                                       std::vector<ResultsFile>& files);

// All that `argument` holds, as one. A file that is named by no commit needs none. `options.name` is not used.
Results ReadResultsArgument(const std::string& argument, ReadOptions options);

}  // namespace nightjar
