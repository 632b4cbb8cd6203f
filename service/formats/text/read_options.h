#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "base/time.h"
#include "model/numbers.h"
#include "model/results.h"

namespace nightjar {

// Fills in what a file does not say. The file wins where it speaks.
struct RunDefaults {
  std::string commit;
  std::optional<Time> time;
  std::string id;
  std::string branch;
  std::optional<PrNumber> pr;
  std::string testbed;
  std::string machine;
};

// How to read cells that are ambiguous by themselves. Empty: work it out from the file, or refuse.
struct TableHints {
  std::string decimal;     // "point" or "comma"
  std::string date_order;  // "dmy" or "mdy"
};

struct ReadOptions {
  std::string name;    // The file, for messages.
  std::string format;  // One of InputFormats(); empty to detect it from the content.
  RunDefaults defaults;
  TableHints hints;
  bool needs_commit = true;
  // If set, a run that passes it gets a series for each unit and direction that it gives, apart from the nightlies'.
  std::function<bool(const Run&)> is_pr_run;
  size_t max_series = std::numeric_limits<size_t>::max();
  size_t max_name_bytes = std::numeric_limits<size_t>::max();  // Of all series together.
  size_t max_bytes = size_t{4} << 30;                          // After decompression.
};

}  // namespace nightjar
