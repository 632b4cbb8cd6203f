#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "report/present/wording.h"

namespace nightjar {

// Checks the nightlies of one file after another, and remembers which run gave each series its unit and direction, so
// that a conflict can name it.
class SeriesOrigins {
 public:
  // `earlier` knows the runs that the catalog had before the first file.
  explicit SeriesOrigins(FindRunWith earlier = {}) : earlier_(std::move(earlier)) {}

  // Throws as RefuseConflicts does. `admit` is shown each series that would change the catalog, and may add it.
  void Check(const Catalog& catalog, const Results& results, const std::string& file,
             const std::function<bool(const Run&)>& is_nightly, const std::function<void(const Series&)>& admit = {});

 private:
  FindRunWith earlier_;
  std::vector<std::pair<std::string, std::vector<Series>>> by_run_;
};

}  // namespace nightjar
