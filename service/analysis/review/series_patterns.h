#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/history/catalog.h"
#include "base/error.h"

// People name series as comments print them: "scenario[backend]@testbed metric". Any part but the scenario may be left
// out, and the whole may be a glob.
namespace nightjar {

// A pattern names nothing that can be acted on. Its fields hold users' text, for a reader that has to escape that.
class PatternError : public NotFoundError {
 public:
  enum class Kind {
    kNoSeries,    // `instead` has the names that come nearest.
    kNoDecision,  // `instead` has the subjects of those that cover some of its series, and others too.
  };

  PatternError(Kind of_kind, std::string_view of_pattern, std::vector<std::string> other_names);

  Kind kind;
  std::string pattern;
  std::vector<std::string> instead;
};

// In the catalog's order. Empty if none matches.
std::vector<SeriesId> MatchSeries(const Catalog& catalog, std::string_view pattern);
// The same, but throws PatternError.
std::vector<SeriesId> RequireSeries(const Catalog& catalog, std::string_view pattern);

// True if `word` is the name of a metric, or looks like a slip of the keyboard for one.
bool ResemblesMetric(const Catalog& catalog, std::string_view word);

}  // namespace nightjar
