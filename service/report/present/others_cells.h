#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "report/present/presenter.h"

namespace nightjar {

// Links what landed with each PR of a table. A window's list is ranked once for all its PRs, so that a cell costs the
// same however long the list is. The assessments must outlive it.
class OthersCells {
 public:
  explicit OthersCells(const Presenter& show) : show_(show) {}

  // What `show.For(assessment).PullLinks` makes of `others`, in a cell.
  std::string Links(const Assessment& assessment, const Others& others);

 private:
  // Enough of a list to fill a cell, whichever PR is left out.
  struct Head {
    std::vector<PrNumber> pulls;
    std::vector<PrNumber> foremost;  // Of those.
  };

  const Head& HeadOf(const Assessment& assessment, const Landed& all);

  const Presenter& show_;
  std::map<std::pair<const Landed*, std::vector<const Regression*>>, Head> heads_;
};

}  // namespace nightjar
