#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/text/results_builder.h"
#include "formats/tools/cargo_finding.h"
#include "formats/tools/namesakes.h"

namespace nightjar {

bool HasDivanTable(std::string_view text);

// Picks divan's tables out of the lines of a cargo log. Each is a tree of names beside six columns:
//
//     sums        fastest  │ slowest  │ median   │ mean     │ samples │ iters
//     ╰─ ints              │          │          │          │         │
//        ╰─ 10    12 ns    │ 20 ns    │ 13 ns    │ 14 ns    │ 100     │ 800
//                 3 GB/s   │ 2 GB/s   │ 3 GB/s   │ 3 GB/s   │         │
class DivanLines {
 public:
  // `builder` only takes warnings.
  DivanLines(ResultsBuilder& builder, ReportFinding report) : builder_(builder), report_(std::move(report)) {}

  void Read(std::string_view line);

  // Call it at the end of a program's output: what follows may draw trees and tables of its own.
  void EndTable();

  // Reports an error for a benchmark that has started and has no result. True if there was one.
  bool FailUnfinished();

 private:
  void StartTable(std::string_view root);
  void EnterNode(size_t depth, std::string_view name);
  void ReadTime(std::string_view median);
  void ReadDetail(std::string_view first, std::string_view median);

  ResultsBuilder& builder_;
  ReportFinding report_;
  std::optional<Namesakes> namesakes_;  // Of the table.
  std::vector<std::string> path_;       // From the root to the last node; empty outside a table.
  std::string timed_;                   // The benchmark that further rows add detail to.
  std::string heading_;                 // Of the allocation profiler's next rows, such as "alloc:".
  std::vector<std::string> table_;      // The benchmarks that were timed.
  std::map<std::string, std::set<std::string>, std::less<>> under_heading_;  // Those that have each heading.
  bool unfinished_ = false;  // The last node is a benchmark whose columns have yet to come.
};

}  // namespace nightjar
